"""A model for a corpus, from its audio and text alone.

First the encoder learns to find the phones: from a trained model or, with none, from a GMM-HMM.
Then come rounds of self-training, in which the model labels the corpus, each boundary moves to its
acoustic landmark, and both networks learn those labels from augmented audio.
"""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aligncli.acoustic.features import FRAME_RATE
from aligncli.acoustic.model import Model
from aligncli.acoustic.model_file import BUNDLED, load_model, model_bytes
from aligncli.corpus import Failure, Input
from aligncli.errors import SetupError
from aligncli.files import digest_file, write_atomically
from aligncli.matching.matcher import Matcher
from aligncli.training.augment import Augmenter
from aligncli.training.cache import Example
from aligncli.training.calibration import calibrate
from aligncli.training.design import Design, model_config
from aligncli.training.gmm import GMM
from aligncli.training.labelling import believed, label, learn_durations
from aligncli.training.losses import forward_sum_loss, label_loss, warm_start_loss
from aligncli.training.pieces import ends
from aligncli.training.settings import Settings
from aligncli.training.trainer import Trainer
from aligncli.training.training_set import TrainingSet, open_training_set
from aligncli.training.transfer import transfer

STEPS_FOR_AN_HOUR, GROWTH = 1700, 0.32  # from nothing: ten times the speech takes twice the steps
TUNING_STEPS_FOR_AN_HOUR, TUNING_GROWTH = 800, 0.5  # from a trained model
# The early stages are sized for a run of at most this many steps. In longer ones the search
# settles on boundaries of its own, too far from their landmarks to be drawn back.
EARLY_STEPS = 2700
EARLY_EXAMPLES = 4000  # the short early rounds would not get through more
GMM_FRAMES = 25 * 60 * FRAME_RATE  # for 40 phones; more does not improve it
MIN_MINUTES = 3  # for a flat start, which gives nonsense from 42 s and works from 4 minutes
MIN_RECOGNISED = 0.6  # of the phones, for a trained model's keys to be a better start than none


class Trained(NamedTuple):
    hours: float
    failures: list[Failure]  # inputs that could not be read
    left_out: list[Example]  # those whose transcripts the model came to disbelieve


def train(
    corpus: Iterable[Input],
    out: Path,
    design: Design = Design(),  # noqa: B008
    base: Path | None = BUNDLED,
    settings: Settings = Settings(),  # noqa: B008
) -> Trained:
    """With no `base`, the networks start from random weights."""
    start = load_model(base) if base else None
    with open_training_set(out, corpus, settings, (design, base and digest_file(base))) as data:
        config = model_config(design, data, start)
        model, recognised = transfer(start, config) if start else (Model(config), 0.0)
        model.requires_grad_(False)
        data.read(model)
        if recognised >= MIN_RECOGNISED:
            numbers, trusted = _from_trained(model, data)
        else:
            numbers, trusted = _from_flat_start(model, data)
        write_atomically(out, model_bytes(model))
        left_out = [data.cache[number] for number in sorted({*numbers} - {*trusted})]
        return Trained(data.hours, data.failures, left_out)


def _from_trained(model: Model, data: TrainingSet) -> tuple[list[int], list[int]]:
    """Fine-tune. Returns the examples, and those of them that were believed."""
    distance = model.config.distance
    numbers = data.cut(model, Matcher(model, distance).mel_scores)
    augmenter = Augmenter(model, data, numbers)
    steps = max(60, TUNING_STEPS_FOR_AN_HOUR * data.hours**TUNING_GROWTH)
    trainer = Trainer(model, min(steps, STEPS_FOR_AN_HOUR * data.hours**GROWTH), data)
    if model.config.spelling != "ipa":  # new keys, which must move to their sounds first
        loss = partial(forward_sum_loss, augmenter=augmenter, binarisation=0.5)
        trainer.run_stage(0.2, (3e-2, 1e-2), augmenter.transcribed(numbers), loss, only="embedding")
    rest = 1 - trainer.reached / trainer.steps
    rounds = [
        (0.3 * rest, numbers, Matcher(model, distance, exact=True)),
        (0.7 * rest, numbers, Matcher(model, distance)),
    ]
    # A short run must not disturb what the model knows. A long one has the time to learn it again.
    rate = 1.5e-3 * np.clip(trainer.batches / EARLY_STEPS, 1, 9) ** 0.5
    return numbers, _self_train(trainer, data, augmenter, rounds, (rate, 5e-5))


def _from_flat_start(model: Model, data: TrainingSet) -> tuple[list[int], list[int]]:
    """Returns the examples, and those of them that were believed."""
    if data.hours * 60 < MIN_MINUTES:
        raise SetupError(
            f"{data.hours * 3600:.0f} s is too little speech to learn from nothing, which "
            f"takes {MIN_MINUTES} minutes. The bundled model needs less as a start: it serves the "
            "default encoder, with --language, --letters or a dictionary in IPA"
        )
    gmm, numbers = _fit_gmm(model, data)
    augmenter, distance = Augmenter(model, data, numbers), model.config.distance
    trainer = Trainer(model, STEPS_FOR_AN_HOUR * data.hours**GROWTH, data)
    speech = augmenter.transcribed(numbers)
    early = min(1, EARLY_STEPS / trainer.batches)
    warm_start = partial(warm_start_loss, augmenter=augmenter, teacher=gmm)
    trainer.run_stage(0.12 * early, (8e-3, 2e-3), speech, warm_start)
    # Briefly, because these losses mend gross errors but let boundaries drift.
    for rates, binarisation in ((1e-3, 1e-3), 0.0), ((1e-3, 2e-4), 0.5):
        loss = partial(forward_sum_loss, augmenter=augmenter, binarisation=binarisation)
        trainer.run_stage(0.015 * early, rates, speech, loss)
    # Each round's labels start nearer their landmarks than those of the round before.
    some = numbers[:: 1 + len(numbers) // EARLY_EXAMPLES]
    rounds = [
        (0.1 * early, some, Matcher(model, distance, refine=False, exact=True)),
        (0.15 * early, some, Matcher(model, distance, exact=True)),
    ]
    # A long run can afford to label everything twice, and then loses fewer hard words.
    for share in (0.2, 0.8) if early < 0.3 else (1,):
        rounds.append((share * (1 - 0.4 * early), numbers, Matcher(model, distance)))
    return numbers, _self_train(trainer, data, augmenter, rounds, (6e-3, 1e-4))


def _self_train(
    trainer: Trainer,
    data: TrainingSet,
    augmenter: Augmenter,
    rounds: list[tuple[float, list[int], Matcher]],
    rates: tuple[float, float],
) -> list[int]:
    """Each round has its share of the steps, its examples and what labels them. Then calibrate."""
    for share, numbers, matcher in rounds:
        if not trainer.is_ahead:
            label(data, matcher, numbers)
            learn_durations(trainer.model, data.cache, numbers)
        trusted = believed(data.cache, numbers)
        trainer.run_stage(share, rates, augmenter.labelled(trusted or numbers), label_loss)
    calibrate(trainer.model, data, augmenter, trusted or numbers, trainer.batches)
    return trusted


def _fit_gmm(model: Model, data: TrainingSet) -> tuple[GMM, list[int]]:
    """The GMM, and all the examples once it has cut the long ones."""
    enough = GMM_FRAMES * max(1, len(model.inventory.base_labels) / 40)

    def fit(numbers: list[int]) -> GMM:
        sample: list[Example] = []
        for number in np.random.default_rng(data.settings.seed).permutation(numbers):
            sample += ends(data.cache[number])
            if sum(example.frames for example in sample) > enough:
                break
        gmm = GMM(model.inventory)
        gmm.fit(data.cache, sample, data.settings)
        return gmm

    numbers = data.short + data.long
    gmm = fit(numbers)
    # A GMM that had only the ends to learn from cuts badly, but well enough to improve.
    for _ in range(2 if data.long else 0):
        numbers = data.cut(model, gmm.scores)
        if len(data.short) > len(numbers) / 2:
            break
        gmm = fit(numbers)
    return gmm, numbers
