"""In Praat, dragging a boundary moves it on one tier only. This makes the other tier follow."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from aligncli.corpus.aligned_tiers import Interval, SpeakerTiers
from aligncli.errors import InputError
from aligncli.outputs.aligned import TICKS, AlignedRecording
from aligncli.text.comparing import broad, look_up

SAME_TIME = 0.001  # seconds between two boundaries that are meant as one


def was_dragged(time: float) -> bool:
    """We write times with four decimals, and Praat gives a dragged boundary all its digits."""
    return abs(time * TICKS - round(time * TICKS)) > 1e-5


@dataclass(frozen=True, slots=True)
class TierEdges:
    pronounce: Callable[[str], Iterable[Sequence[str]]]  # the phones that a word may have
    # The words' edges as they were written, in order, if those are known. They show which tier was
    # moved even where the new time was typed and not dragged.
    written: Sequence[float] = ()

    @classmethod
    def from_model(cls, aligned: AlignedRecording, wrote_it: bool) -> "TierEdges":
        pronunciations: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        edges: list[float] = []
        for utterance in aligned.utterances:
            for word in (x for x in utterance.alignment.words if x.phones):
                pronunciations[word.word].add(tuple(phone.label for phone in word.phones))
                edges += map(utterance.in_file, (word.phones[0].start, word.phones[-1].end))
        return cls(pronunciations.__getitem__, sorted(edges) if wrote_it else ())

    @classmethod
    def from_lexicon(cls, language: str | None) -> "TierEdges":
        return cls(lambda word: (x for y in look_up(word, language) for x in y.pronunciations))

    def in_step(self, tiers: SpeakerTiers) -> SpeakerTiers:
        """With each word's edges on the phones tier. Raises InputError where that takes a guess."""
        words, phones = _Boundaries(tiers.words), _Boundaries(tiers.phones)
        moved_words, moved_phones = {}, {}
        for edge in (x for x in words.times if phones.times and not _has(phones.times, x)):
            partner = self._partner(edge, words, phones)
            if partner is None or partner in moved_phones:
                raise _out_of_step(edge)
            if was_dragged(partner) or (not was_dragged(edge) and _has(self.written, edge)):
                moved_words[edge] = partner
            elif was_dragged(edge) or _has(self.written, partner):
                moved_phones[partner] = edge
            else:
                raise _out_of_step(edge)
        return replace(
            tiers, words=_moved(tiers.words, moved_words), phones=_moved(tiers.phones, moved_phones)
        )

    def _partner(self, edge: float, words: "_Boundaries", phones: "_Boundaries") -> float | None:
        """Of the phone boundaries on either side of a word's edge, the one that belongs to it.

        That need not be the nearer: it is the one between the phones that end and begin the words.
        """
        before, after = words.ending.get(edge), words.starting.get(edge)
        last = {broad(x)[-1] for x in self.pronounce(before)} if before else {""}
        first = {broad(x)[0] for x in self.pronounce(after)} if after else {""}

        def evidence(time: float) -> tuple[int, bool]:
            left, right = (broad([side.get(time, "")]) for side in (phones.ending, phones.starting))
            return (left[-1] in last) + (right[0] in first), _has(self.written, time)

        free = (x for x in _neighbours(phones.times, edge) if not _has(words.times, x))
        return max(
            (time for time in free if any(evidence(time))),
            key=lambda time: (*evidence(time), was_dragged(time), -abs(time - edge)),
            default=None,
        )


class _Boundaries:
    """A tier's boundaries, and the label of the interval that starts or ends at each."""

    def __init__(self, intervals: Sequence[Interval]) -> None:
        self.starting = {x.start: x.label for x in intervals}
        self.ending = {x.end: x.label for x in intervals}
        self.times = sorted({*self.starting, *self.ending})


def _neighbours(times: Sequence[float], time: float) -> Sequence[float]:
    at = bisect_left(times, time)
    return times[max(at - 1, 0) : at + 1]


def _has(times: Sequence[float], time: float) -> bool:
    return any(abs(x - time) <= SAME_TIME for x in _neighbours(times, time))


def _moved(intervals: Sequence[Interval], moves: dict[float, float]) -> tuple[Interval, ...]:
    moved: list[Interval] = []
    for start, end, label in intervals:
        start, end = moves.get(start, start), moves.get(end, end)
        if start >= end or (moved and start < moved[-1].end):
            raise _out_of_step(start)
        moved.append(Interval(start, end, label))
    return tuple(moved)


def _out_of_step(time: float) -> InputError:
    return InputError(f"the words and phones differ near {time:.3f} s: move both tiers' boundaries")
