"""Finds the boundaries that a reference and a hypothesis have in common."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple, Protocol

import numpy as np

from aligncli.evaluation.labels import VOWEL, fold_phone, fold_word, phone_class
from aligncli.evaluation.pairing import GAP, pair_labels

_TOUCHING = 1e-6  # seconds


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


class _Speech(NamedTuple):
    """A phone or word that is not a pause."""

    label: str
    start: float
    end: float
    item: int
    before: str
    after: str


def word_boundaries(
    reference: Sequence[Labelled], hypothesis: Sequence[Labelled]
) -> Iterator[Boundary]:
    """Both edges of every word that the two share."""
    wanted, found = _speech(reference, fold_word), _speech(hypothesis, fold_word)
    for word, partner in zip(wanted, _partners(wanted, found), strict=True):
        if partner >= 0 and found[partner].label == word.label:
            yield _start(word, found[partner])
            yield _end(word, found[partner])


def phone_boundaries(
    reference: Sequence[Labelled], hypothesis: Sequence[Labelled], mapping: Mapping[str, str] = {}
) -> Iterator[Boundary]:
    """The boundaries whose phones pair up on both sides, a pause in the reference being a side.

    Where only the hypothesis pauses between two phones, both edges of that pause are compared
    with the reference's one boundary. Pauses may be gaps or labelled; case and stress are ignored.
    """
    fold = cache(lambda label: fold_phone(label, mapping))
    wanted, found = _speech(reference, fold), _speech(hypothesis, fold)
    previous = -1
    for phone, partner in zip(wanted, _partners(wanted, found, _phone_cost), strict=True):
        if partner >= 0:
            if not phone.before or 0 <= previous == partner - 1:
                yield _start(phone, found[partner])
            if not phone.after or not found[partner].after:
                yield _end(phone, found[partner])
        previous = partner


def count_word_boundaries(reference: Sequence[Labelled]) -> int:
    return 2 * len(_speech(reference, fold_word))


def count_phone_boundaries(reference: Sequence[Labelled], mapping: Mapping[str, str]) -> int:
    phones = _speech(reference, cache(lambda label: fold_phone(label, mapping)))
    return len(phones) + sum(not phone.after for phone in phones)


def _speech(tier: Sequence[Labelled], fold: Callable[[str], str]) -> list[_Speech]:
    kept = [(label, x.start, x.end, i) for i, x in enumerate(tier) if (label := fold(x.label))]
    edge = ("", np.inf, -np.inf, -1)
    return [
        _Speech(
            *this,
            before=left[0] if this[1] - left[2] <= _TOUCHING else "",
            after=right[0] if right[1] - this[2] <= _TOUCHING else "",
        )
        for left, this, right in zip([edge, *kept], kept, [*kept[1:], edge], strict=False)
    ]


def _partners(
    wanted: list[_Speech], found: list[_Speech], cost: Callable[[str, str], int] | None = None
) -> list[int]:
    nearest = np.searchsorted([x.start for x in found], [x.start for x in wanted])
    return pair_labels([x.label for x in wanted], [x.label for x in found], nearest, cost).tolist()


@cache
def _phone_cost(wanted: str, found: str) -> int:
    if wanted == found or (wanted == "dx" and found in ("t", "d")):  # a flap is either
        return 0
    alike = (phone_class(wanted) == VOWEL) == (phone_class(found) == VOWEL)
    return GAP if alike else 2 * GAP + 1  # so a vowel never pairs with a consonant


def _start(wanted: _Speech, found: _Speech) -> Boundary:
    return Boundary(wanted.start, found.start, found.item, "start", wanted.before, wanted.label)


def _end(wanted: _Speech, found: _Speech) -> Boundary:
    return Boundary(wanted.end, found.end, found.item, "end", wanted.label, wanted.after)
