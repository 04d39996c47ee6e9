"""Draws batches from the feature cache."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import torch

from aligncli.acoustic.features import SUBFRAMES
from aligncli.matching.words import WordModel
from aligncli.training.cache import Labels

Rng = np.random.Generator
GAP = 60  # frames: about what packing leaves between two examples


class Transcribed(NamedTuple):
    mels: torch.Tensor
    words: Sequence[WordModel]


class Labelled(NamedTuple):
    mels: torch.Tensor
    labels: Labels


Item = TypeVar("Item", Transcribed, Labelled)


class Sampler(Generic[Item]):
    """Uniformly, with replacement. `load` reads and augments one example.

    `groups` are the examples' numbers by their group of phones, and one draw takes from one group.
    """

    def __init__(self, groups: Sequence[Sequence[int]], load: Callable[[int, Rng], Item]) -> None:
        self.groups, self.ends = groups, np.cumsum([len(numbers) for numbers in groups])
        self.load: Callable[[int, Rng], Item] = load

    def draw(self, frames: int, rng: Rng) -> list[Item]:
        numbers = self.groups[np.searchsorted(self.ends, rng.integers(self.ends[-1]), "right")]
        items: list[Item] = []
        while frames > 0:
            item = self.load(numbers[int(rng.integers(len(numbers)))], rng)
            if isinstance(item, Labelled):  # which can be cut, so that no thread waits for another
                item = item._replace(mels=item.mels[: max(frames, GAP) * SUBFRAMES])
            items.append(item)
            frames -= len(item.mels) // SUBFRAMES + GAP
        return items
