"""Finds the boundaries that a reference and a hypothesis have in common."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple, Protocol

import numpy as np

from aligncli.evaluation.labels import fold_phones, fold_word, phone_class
from aligncli.evaluation.pairing import GAP, pair_labels
from aligncli.text.comparing import broad

_TOUCHING = 1e-6  # seconds: a smaller gap is a rounding error, not a pause


class Labelled(Protocol):
    """A `Phone`, or one of praatio's intervals."""

    @property
    def label(self) -> str: ...
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...


class Boundary(NamedTuple):
    reference: float  # seconds
    hypothesis: float
    item: int  # the index, in the hypothesis as it was given, of the phone or word
    edge: Literal["start", "end"]  # which of that item's edges this is
    before: str  # the reference's folded labels on each side; a pause is empty
    after: str

    @property
    def error(self) -> float:
        """Positive where the hypothesis is late."""
        return self.hypothesis - self.reference


class Speech:
    """A tier without its pauses. Each field has an entry for each remaining phone or word."""

    def __init__(self, tier: Sequence[Labelled], folded: Sequence[str]) -> None:
        self.items = [item for item, label in enumerate(folded) if label]
        self.labels = labels = [label for label in folded if label]
        self.starts = [tier[item].start for item in self.items]
        self.ends = [tier[item].end for item in self.items]
        gaps = zip(self.ends, self.starts[1:], strict=False)
        joined = [start - end <= _TOUCHING for end, start in gaps]
        # The neighbours' labels, or "" where there is a pause.
        self.before = ["", *(x if yes else "" for x, yes in zip(labels, joined, strict=False))]
        self.after = [*(x if yes else "" for x, yes in zip(labels[1:], joined, strict=True)), ""]

    @classmethod
    def of_words(cls, tier: Sequence[Labelled]) -> "Speech":
        return cls(tier, [fold_word(x.label) for x in tier])

    @classmethod
    def of_phones(cls, tier: Sequence[Labelled], mapping: Mapping[str, str]) -> "Speech":
        return cls(tier, fold_phones([x.label for x in tier], mapping))


def phone_boundaries(
    reference: Sequence[Labelled], hypothesis: Sequence[Labelled], mapping: Mapping[str, str] = {}
) -> Iterator[Boundary]:
    """`match_phones` for two tiers, whose pauses may be gaps or labelled intervals."""
    return match_phones(Speech.of_phones(reference, mapping), Speech.of_phones(hypothesis, mapping))


def match_words(reference: Speech, hypothesis: Speech) -> Iterator[Boundary]:
    """Both edges of every word that the two share."""
    for index, partner in enumerate(_partners(reference, hypothesis)):
        if partner >= 0 and hypothesis.labels[partner] == reference.labels[index]:
            yield _start(reference, index, hypothesis, partner)
            yield _end(reference, index, hypothesis, partner)


def match_phones(reference: Speech, hypothesis: Speech) -> Iterator[Boundary]:
    """The boundaries whose phones are paired on both sides, or on the one that is not a pause.

    Where only the hypothesis pauses between two phones, both edges of that pause are compared
    with the reference's one boundary.
    """
    previous = -1
    for index, partner in enumerate(_partners(reference, hypothesis, _substitution_cost)):
        if partner >= 0:
            if not reference.before[index] or 0 <= previous == partner - 1:
                yield _start(reference, index, hypothesis, partner)
            if not reference.after[index] or not hypothesis.after[partner]:
                yield _end(reference, index, hypothesis, partner)
        previous = partner


def _partners(
    reference: Speech, hypothesis: Speech, cost: Callable[[str, str], int] | None = None
) -> list[int]:
    nearest = np.searchsorted(hypothesis.starts, reference.starts)
    return pair_labels(reference.labels, hypothesis.labels, nearest, cost).tolist()


@cache
def _substitution_cost(reference: str, hypothesis: str) -> int:
    if reference == hypothesis or (reference in ("dx", "ɾ") and hypothesis in ("t", "d")):
        return 0  # a flap is either
    if (phone_class(reference) == "vowel") != (phone_class(hypothesis) == "vowel"):
        return 2 * GAP + 1  # more than dropping both, so a vowel never pairs with a consonant
    # Such as [eː] and [e], [ʁ] and [r], or [ʃ] and SH: probably one sound in two notations.
    return GAP // 2 if broad([reference]) == broad([hypothesis]) else GAP


def _start(reference: Speech, index: int, hypothesis: Speech, partner: int) -> Boundary:
    times = reference.starts[index], hypothesis.starts[partner]
    sides = reference.before[index], reference.labels[index]
    return Boundary(*times, hypothesis.items[partner], "start", *sides)


def _end(reference: Speech, index: int, hypothesis: Speech, partner: int) -> Boundary:
    times = reference.ends[index], hypothesis.ends[partner]
    sides = reference.labels[index], reference.after[index]
    return Boundary(*times, hypothesis.items[partner], "end", *sides)
