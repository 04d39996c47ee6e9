"""Tunes a model to a person's boundaries, or to a corpus's voices and channel."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.inventory import PAUSE, Units
from aligncli.acoustic.mels import FRAME_RATE
from aligncli.acoustic.model import Model, choose_device
from aligncli.acoustic.model_file import load_model, model_bytes
from aligncli.corpus import Failure, Input
from aligncli.errors import SetupError
from aligncli.files import digest_file, write_atomically
from aligncli.matching.matcher import LEAST_LIKELY, Match, Matcher
from aligncli.text import Lexicon, Pronunciation
from aligncli.training.examples import Example, Labels
from aligncli.training.labelling import landmark_labels, match_one
from aligncli.training.losses import label_loss
from aligncli.training.references import (
    References,
    corrected_labels,
    reference_errors,
    was_corrected,
)
from aligncli.training.workshop import Settings, Workshop, open_workshop

# Steps grow as the root of the speech's length, because more would learn a little by heart.
STEPS_FOR_A_MINUTE, MOST_STEPS, RATES = 110, 300, (2e-3, 5e-5)
HELD_OUT, MOST_HELD_OUT = 8, 200  # one example in so many
LEAST_GAIN = 0.02  # of the error; less is likely to be chance


class Adapted(NamedTuple):
    """Errors on held-out speech: milliseconds from the references or, with none, surprise."""

    before: float
    after: float
    minutes: float  # that it learned from
    held_out: int  # utterances, or pieces of long ones
    failures: list[Failure]

    @property
    def gained(self) -> bool:
        return self.after < self.before * (1 - LEAST_GAIN)


def adapt(
    corpus: Iterable[Input],
    out: Path,
    base: Path,
    references: References | None = None,
    entries: Mapping[str, tuple[Pronunciation, ...]] | None = None,
    settings: Settings = Settings(),  # noqa: B008
) -> Adapted:
    """Write the tuned model or, if it is no better on speech that it has not seen, the base."""
    original = load_model(base).to(choose_device(settings.device))
    config = replace(original.config, dictionary={**original.config.dictionary, **(entries or {})})
    job: list[object] = [digest_file(base), entries]
    if references:
        corpus = references.select(corpus)
        job += [references.start, references.end, *map(digest_file, references.files.values())]

    with open_workshop(out, corpus, settings, job) as shop:
        shop.read(Lexicon(config.spelling, config.dictionary, config.phones), original)
        numbers = _label(shop, Matcher(original, config.distance), references)
        if len(numbers) < 2:
            raise SetupError("there is too little speech to learn from some and test on the rest")
        first = min(HELD_OUT, len(numbers)) // 2  # the ends of a stretch may be half corrected
        held_out = numbers[first :: max(HELD_OUT, len(numbers) // MOST_HELD_OUT)]
        model = deepcopy(original)
        lessons = sorted({*numbers} - {*held_out})
        minutes = sum(shop.examples[number].frames for number in lessons) / FRAME_RATE / 60
        steps = min(STEPS_FOR_A_MINUTE * minutes**0.5, MOST_STEPS)
        shop.course(model, steps).teach(1, RATES, shop.labelled(lessons), label_loss)

        errors = [_errors(shop, (original, model), number, references) for number in held_out]
        before, after = (_mean(chain(*each)) for each in zip(*errors, strict=True))
        result = Adapted(before, after, minutes, len(held_out), shop.failures)
        model.config = config
        write_atomically(out, model_bytes(model) if result.gained else base.read_bytes())
        return result


def _label(shop: Workshop, matcher: Matcher, references: References | None) -> list[int]:
    """Returns the examples that have something to teach."""
    model, corrected = matcher.model, set()

    def scores(mels: torch.Tensor, units: Units) -> torch.Tensor:
        return matcher.scores(model.hear_one(mels.to(model.device)), units)

    def labels(example: Example, match: Match, mels: torch.Tensor) -> Labels:
        if references:
            boundaries = references.boundaries(example, match, model.inventory.labels)
            if was_corrected(boundaries):
                corrected.add((example.id, example.start))
            return corrected_labels(match, boundaries)
        return landmark_labels(match, mels)

    numbers = shop.short + shop.cut(model.encoder.units, scores)
    shop.label(matcher, numbers, labels)
    if not references:
        return shop.believed(numbers)
    placed = [number for number in numbers if shop.examples.labels(number).placed.any()]
    # What nobody has looked at would teach the model to stay as it is.
    touched = [n for n in placed if ((x := shop.examples[n]).id, x.start) in corrected]
    return touched if len(touched) > 1 else placed


def _errors(
    shop: Workshop, models: Sequence[Model], number: int, references: References | None
) -> list[Sequence[float]]:
    """Each model's errors on one example. The base model comes first."""
    example = shop.examples[number]
    mels = shop.examples.mels(example)
    matches = [match_one(Matcher(m, m.config.distance), mels, example.words) for m in models]
    if not references:
        return [list(-np.log(x.chances[x.phones != PAUSE] + LEAST_LIKELY)) for x in matches]
    found = [references.boundaries(example, x, models[0].inventory.labels) for x in matches]
    return [[1000 * error for error in reference_errors(x, found[0])] for x in found]


def _mean(errors: Iterable[float]) -> float:
    return float(np.mean(list(errors) or np.inf))
