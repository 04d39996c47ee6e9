"""A new model, from audio and text alone.

Gaussians find the phones roughly, and teach the encoder, which then finds them by itself. Its
boundaries are moved to landmarks, and both networks learn those from noisier and stranger speech.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aligncli.acoustic.encoder import PRESETS, Distance, EncoderConfig
from aligncli.acoustic.mels import FRAME_RATE
from aligncli.acoustic.model import Model, ModelConfig, choose_device
from aligncli.acoustic.model_file import model_bytes
from aligncli.corpus import Failure, Input
from aligncli.files import write_atomically
from aligncli.matching.matcher import Matcher
from aligncli.text import ARPABET, Lexicon, Pronunciation, Spelling
from aligncli.text.phones import NOISES, PAUSES
from aligncli.training.calibration import calibrate
from aligncli.training.examples import Example
from aligncli.training.gaussians import Gaussians
from aligncli.training.labelling import landmark_labels
from aligncli.training.losses import forward_sum_loss, label_loss, warm_start_loss
from aligncli.training.pieces import ends
from aligncli.training.preparation import collect_phones
from aligncli.training.workshop import Settings, Workshop, open_workshop

STEPS_FOR_AN_HOUR, GROWTH = 1700, 0.32  # ten times the speech takes about twice the steps
# The early lessons are sized for a course of at most this many steps. In longer ones the search
# settles on boundaries of its own, too far from their landmarks to be drawn back.
EARLY_COURSE = 2700
EARLY_EXAMPLES = 4000  # the short early rounds would not get through more
GAUSSIAN_FRAMES = 25 * 60 * FRAME_RATE  # more teaches them nothing


class Trained(NamedTuple):
    hours: float
    failures: list[Failure]  # inputs that could not be read
    left_out: list[Example]  # those whose transcripts the model came to disbelieve


def spelling_for(entries: Mapping[str, tuple[Pronunciation, ...]]) -> Spelling:
    """A dictionary in stressed ARPAbet amends the built-in English. Any other stands alone."""
    used = {phone for variants in entries.values() for variant in variants for phone in variant}
    english = used - NOISES - PAUSES <= {*ARPABET} and any(phone[-1].isdigit() for phone in used)
    return "english" if english or not entries else "dictionary"


def train(
    corpus: Iterable[Input],
    out: Path,
    spelling: Spelling = "english",
    entries: Mapping[str, tuple[Pronunciation, ...]] | None = None,
    encoder: EncoderConfig = PRESETS["residual"],
    distance: Distance = "l2",
    settings: Settings = Settings(),  # noqa: B008
) -> Trained:
    device = choose_device(settings.device)
    with open_workshop(out, corpus, settings, (spelling, entries, encoder, distance)) as shop:
        phones = collect_phones(shop.utterances, Lexicon(spelling, entries))
        phones |= set(ARPABET if spelling == "english" else ())
        model = Model(ModelConfig(encoder, sorted(phones), spelling, distance, dict(entries or {})))
        model.to(device).requires_grad_(False)
        shop.read(Lexicon(spelling, entries, phones), model)
        gaussians, numbers = _warm_start(shop, model)

        steps = STEPS_FOR_AN_HOUR * shop.hours**GROWTH
        course, speech = shop.course(model, steps), shop.transcribed(numbers)
        early = min(1, EARLY_COURSE / course.steps)
        warm_start = partial(warm_start_loss, teacher=gaussians)
        course.teach(0.12 * early, (8e-3, 2e-3), speech, warm_start)
        # Briefly, because these losses mend gross errors but let boundaries drift.
        for rates, binarisation in ((1e-3, 1e-3), 0.0), ((1e-3, 2e-4), 0.5):
            loss = partial(forward_sum_loss, binarisation=binarisation)
            course.teach(0.015 * early, rates, speech, loss)
        # Each round's labels start nearer their landmarks than those of the round before.
        some = numbers[:: 1 + len(numbers) // EARLY_EXAMPLES]
        for share, chosen, matcher in (
            (0.1 * early, some, Matcher(model, distance, refine=False, exact=True)),
            (0.15 * early, some, Matcher(model, distance, exact=True)),
            (1 - 0.4 * early, numbers, Matcher(model, distance)),
        ):
            if not course.is_ahead:
                shop.label(matcher, chosen, lambda _, match, mels: landmark_labels(match, mels))
            believed = shop.believed(chosen)
            course.teach(share, (6e-3, 1e-4), shop.labelled(believed or chosen), label_loss)

        trials = 20 + course.steps // 3
        calibrate(model, shop.examples, believed or numbers, trials, settings.seed, shop.threads)
        write_atomically(out, model_bytes(model))
        left_out = [shop.examples[number] for number in sorted({*numbers} - {*believed})]
        return Trained(shop.hours, shop.failures, left_out)


def _warm_start(shop: Workshop, model: Model) -> tuple[Gaussians, list[int]]:
    """The Gaussians, and all the examples once they have cut the long ones."""

    def fit(numbers: list[int]) -> Gaussians:
        sample: list[Example] = []
        for number in np.random.default_rng(shop.settings.seed).permutation(numbers):
            sample += ends(shop.examples[number])
            if sum(example.frames for example in sample) > GAUSSIAN_FRAMES:
                break
        gaussians = Gaussians(model.inventory)
        gaussians.fit(shop.examples, sample, shop.threads, shop.settings.report)
        return gaussians

    numbers = shop.short + shop.long
    gaussians = fit(numbers)
    # Gaussians that had only the ends to learn from cut badly, but well enough to improve.
    for _ in range(2 if shop.long else 0):
        numbers = shop.short + shop.cut(model.encoder.units, gaussians.scores)
        if len(shop.short) > len(numbers) / 2:
            break
        gaussians = fit(numbers)
    return gaussians, numbers
