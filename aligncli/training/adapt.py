"""Tunes a model to a person's boundaries, or to a corpus's voices and channel."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aligncli.acoustic.features import FRAME_RATE
from aligncli.acoustic.inventory import PAUSE
from aligncli.acoustic.model import Model
from aligncli.acoustic.model_file import load_model, model_bytes
from aligncli.corpus import Failure, Input
from aligncli.errors import SetupError
from aligncli.files import digest_file, write_atomically
from aligncli.matching.matcher import Match, Matcher
from aligncli.matching.scoring import MIN_POSTERIOR
from aligncli.text import Pronunciation
from aligncli.training.augment import Augmenter
from aligncli.training.cache import Example, FeatureCache, Labels
from aligncli.training.calibration import calibrate
from aligncli.training.labelling import believed, label
from aligncli.training.losses import label_loss
from aligncli.training.references import (
    References,
    corrected_labels,
    reference_errors,
    was_corrected,
)
from aligncli.training.settings import Settings
from aligncli.training.trainer import Trainer
from aligncli.training.training_set import TrainingSet, open_training_set

# Steps grow as the root of the speech's length, because more would overfit a little of it.
STEPS_FOR_A_MINUTE, MAX_STEPS, RATES = 110, 300, (2e-3, 5e-5)
HELD_OUT, MAX_HELD_OUT = 8, 200  # one example in so many, and at most so many
MIN_GAIN = 0.02  # of the error, or of 1 if that is more; less is likely to be chance
ENOUGH_SECONDS = 120  # of corrected speech, of which an eighth has some 150 boundaries to judge by


class Adapted(NamedTuple):
    """Held-out errors: milliseconds from the references or, with none, each phone's NLL in nats."""

    before: float
    after: float
    minutes: float  # that it learned from
    held_out: int  # utterances, or pieces of long ones
    failures: list[Failure]
    advice: str  # how much more to correct, if there was too little to judge by

    @property
    def gained(self) -> bool:
        return self.before - self.after > MIN_GAIN * max(self.before, 1)


def adapt(
    corpus: Iterable[Input],
    out: Path,
    base: Path,
    references: References | None = None,
    entries: Mapping[str, tuple[Pronunciation, ...]] | None = None,
    language: str | None = None,
    origin: str = "",
    settings: Settings = Settings(),  # noqa: B008
) -> Adapted:
    """Write the tuned model or, if it is no better on speech that it has not seen, the base."""
    original = load_model(base)
    model, old = deepcopy(original), original.config
    dictionary = {**old.dictionary, **(entries or {})}
    model.config = replace(
        old, dictionary=dictionary, language=language or old.language, origin=origin
    )
    job: list[object] = [digest_file(base), entries, language]
    if references:
        corpus = references.select(corpus)
        job += [references.start, references.end, *map(digest_file, references.files.values())]

    with open_training_set(out, corpus, settings, job) as data:
        data.read(model)
        numbers, corrected = _label(data, Matcher(original, old.distance), references)
        seconds = {number: data.cache[number].frames / FRAME_RATE for number in numbers}
        advice = _advice(sum(seconds.values()), len(numbers), corrected) if references else ""
        if len(numbers) < 2:
            problem = "there is too little speech to learn from some and test on the rest"
            raise SetupError(f"{problem}. {advice}" if advice else problem)
        first = min(HELD_OUT, len(numbers)) // 2  # the ends of a stretch may be half corrected
        held_out = numbers[first :: max(HELD_OUT, len(numbers) // MAX_HELD_OUT)]
        training = sorted({*numbers} - {*held_out})
        minutes = sum(seconds[number] for number in training) / 60
        augmenter = Augmenter(model, data, training)
        trainer = Trainer(model, min(STEPS_FOR_A_MINUTE * minutes**0.5, MAX_STEPS), data)
        trainer.run_stage(1, RATES, augmenter.labelled(training), label_loss)

        errors = [_errors(data.cache, (original, model), n, references) for n in held_out]
        before, after = (_mean(chain(*each)) for each in zip(*errors, strict=True))
        result = Adapted(before, after, minutes, len(held_out), data.failures, advice)
        if result.gained:  # the encoder's scores have changed, and so has what they mean
            calibrate(model, data, augmenter, numbers, trainer.batches)
        write_atomically(out, model_bytes(model) if result.gained else base.read_bytes())
        return result


def _label(
    data: TrainingSet, matcher: Matcher, references: References | None
) -> tuple[list[int], bool]:
    """The examples that there is something to learn from, and whether any was corrected."""
    numbers, cache = data.cut(matcher.model, matcher.mel_scores), data.cache
    if not references:
        label(data, matcher, numbers)
        return believed(cache, numbers), False
    corrected = set()

    def from_reference(example: Example, match: Match) -> Labels:
        boundaries = references.boundaries(example, match, matcher.model.inventory.labels)
        if was_corrected(boundaries):
            corrected.add((example.id, example.start))
        return corrected_labels(match, boundaries)

    label(data, matcher, numbers, from_reference)
    placed = [number for number in numbers if cache.labels(number).placed.any()]
    # What nobody has looked at would teach the model to stay as it is.
    touched = [n for n in placed if ((x := cache[n]).id, x.start) in corrected]
    return touched if len(touched) > 1 else placed, bool(touched)


def _advice(seconds: float, examples: int, corrected: bool) -> str:
    if examples and not corrected:
        return "The reference is still as the base model aligns it: correct some of it first."
    if seconds >= ENOUGH_SECONDS and examples > 1:
        return ""
    return (
        f"Only {seconds:.0f} s are corrected, which is too little to judge by: "
        f"correct about {max(10, ENOUGH_SECONDS - seconds):.0f} s more."
    )


def _errors(
    cache: FeatureCache, models: Sequence[Model], number: int, references: References | None
) -> list[Sequence[float]]:
    """Each model's errors on one example. The base model comes first."""
    example = cache[number]
    mels = cache.mels(example)
    matches = [
        Matcher(m, m.config.distance).match_one(m.encode_one(mels), example.words) for m in models
    ]
    if not references:
        return [list(-np.log(x.fit.posteriors[x.phones != PAUSE] + MIN_POSTERIOR)) for x in matches]
    found = [references.boundaries(example, x, models[0].inventory.labels) for x in matches]
    return [[1000 * error for error in reference_errors(x, found[0])] for x in found]


def _mean(errors: Iterable[float]) -> float:
    return float(np.mean(list(errors) or np.inf))
