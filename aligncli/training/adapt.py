"""Tunes a model to a person's boundaries, or to a corpus's voices and channel."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.inventory import PAUSE, Units
from aligncli.acoustic.model import Model, choose_device
from aligncli.acoustic.model_file import load_model, model_bytes
from aligncli.corpus import Failure, Input
from aligncli.errors import SetupError
from aligncli.matching.matcher import LEAST_LIKELY, Match, Matcher
from aligncli.runs.files import digest_file, write_atomically
from aligncli.text import Lexicon, Pronunciation
from aligncli.training.examples import Example, Labels
from aligncli.training.labelling import landmark_labels, match_one
from aligncli.training.losses import label_loss
from aligncli.training.references import References, corrected_labels
from aligncli.training.workshop import Settings, Workshop, open_workshop

STEPS, RATES = 300, (2e-3, 5e-5)
HELD_OUT, MOST_HELD_OUT = 8, 200  # one example in so many
LEAST_GAIN = 0.02  # of the error; less is likely to be chance


class Adapted(NamedTuple):
    """Errors on held-out speech: milliseconds from the references or, with none, surprise."""

    before: float
    after: float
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
        held_out = numbers[
            min(HELD_OUT, len(numbers)) - 1 :: max(HELD_OUT, len(numbers) // MOST_HELD_OUT)
        ]
        model = deepcopy(original)
        lessons = shop.labelled(sorted({*numbers} - {*held_out}))
        shop.course(model, STEPS).teach(1, RATES, lessons, label_loss)

        before, after = (_error(shop, m, held_out, references) for m in (original, model))
        result = Adapted(before, after, len(held_out), shop.failures)
        model.config = config
        write_atomically(out, model_bytes(model) if result.gained else base.read_bytes())
        return result


def _label(shop: Workshop, matcher: Matcher, references: References | None) -> list[int]:
    """Returns the examples that have something to teach."""
    model = matcher.model

    def scores(mels: torch.Tensor, units: Units) -> torch.Tensor:
        return matcher.scores(model.hear_one(mels.to(model.device)), units)

    def labels(example: Example, match: Match, mels: torch.Tensor) -> Labels:
        if references:
            boundaries = references.boundaries(example, match, model.inventory.labels)
            return corrected_labels(match, boundaries)
        return landmark_labels(match, mels)

    numbers = shop.short + shop.cut(model.encoder.units, scores)
    shop.label(matcher, numbers, labels)
    if references:
        return [number for number in numbers if shop.examples.labels(number).placed.any()]
    return shop.believed(numbers)


def _error(
    shop: Workshop, model: Model, numbers: Sequence[int], references: References | None
) -> float:
    errors: list[float] = []
    for example in map(shop.examples.__getitem__, numbers):
        matcher = Matcher(model, model.config.distance)
        match = match_one(matcher, shop.examples.mels(example), example.words)
        if references:
            boundaries = references.boundaries(example, match, model.inventory.labels)
            errors += [1000 * abs(boundary.error) for boundary in boundaries]
        else:
            errors += list(-np.log(match.chances[match.phones != PAUSE] + LEAST_LIKELY))
    return float(np.mean(errors)) if errors else np.inf
