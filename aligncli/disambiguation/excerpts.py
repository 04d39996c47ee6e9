"""Aligns a part of a transcript with a part of its audio, and puts the words back in the whole."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from aligncli.alignment import NOISE, AlignedWord, Alignment
from aligncli.corpus import Audio
from aligncli.corpus.transcripts import Mark
from aligncli.errors import InputError

if TYPE_CHECKING:
    from aligncli.aligner import Aligner


class Excerpt(NamedTuple):
    first: int  # characters
    last: int
    start: float  # seconds
    end: float


def is_speech(word: AlignedWord) -> bool:
    """Whether it is a word of the transcript with phones of its own: not a tag, nor unspoken."""
    return bool(word.phones) and word.phones[0].label != NOISE


def mean_confidence(words: Sequence[AlignedWord]) -> float:
    """Tags do not count. With no other words, it is 0."""
    scores = [word.confidence or 0 for word in words if is_speech(word) or word.doubtful]
    return sum(scores) / max(len(scores), 1)


def is_missing(word: AlignedWord) -> bool:
    """Whether it is an unspoken word, as opposed to a tag for which no sound was found."""
    return not word.phones and word.doubtful


class Anchors:
    """The words that the aligner is sure of, with the recording's two ends, in order."""

    def __init__(self, words: Sequence[AlignedWord], characters: int, duration: float) -> None:
        self.indices = [-1]  # in `words`
        self.places = [Excerpt(0, 0, 0.0, 0.0)]
        for at, word in enumerate(words):
            if word.span and is_speech(word) and not word.doubtful:
                self.indices.append(at)
                self.places.append(Excerpt(*word.span, word.phones[0].start, word.phones[-1].end))
        self.indices.append(len(words))
        self.places.append(Excerpt(characters, characters, duration, duration))

    def beside(self, mark: Mark, context: float = 0.0) -> tuple[int, int]:
        """The anchors before and after a mark, which are `context` seconds past the nearest."""
        places, end = self.places, len(self.places) - 1
        before = bisect_right(places, mark.first, hi=end, key=lambda x: x.last) - 1
        after = bisect_left(places, mark.last, lo=before + 1, key=lambda x: x.first)
        earlier = bisect_right(places, places[before].end - context, key=lambda x: x.end) - 1
        later = bisect_left(places, places[after].start + context, key=lambda x: x.start)
        return max(0, min(before, earlier)), min(end, max(after, later))


@dataclass(frozen=True)
class Realigner:
    aligner: "Aligner"
    audio: Audio
    language: str | None

    def whole(self, text: str) -> Alignment | InputError:
        return self._align([(self.audio, text)])[0]

    def excerpts(self, text: str, excerpts: Sequence[Excerpt]) -> list[list[AlignedWord] | None]:
        """Each one's words, with spans and times in the whole. None where they do not match."""
        pairs = [(self.audio.excerpt(x.start, x.end), text[x.first : x.last]) for x in excerpts]
        return [
            None if isinstance(result, InputError) else [_moved(x, excerpt) for x in result.words]
            for excerpt, result in zip(excerpts, self._align(pairs), strict=True)
        ]

    def around(
        self, marks: Iterable[Mark], text: str, words: list[AlignedWord], context: float
    ) -> tuple[list[AlignedWord], bool]:
        """`words`, with those near `marks` aligned again now that the text has changed there.

        An excerpt that does not match keeps its old words. The flag says that all of them matched.
        """
        anchors = Anchors(words, len(text), self.audio.duration)
        bounds: list[list[int]] = []
        for before, after in sorted(anchors.beside(mark, context) for mark in marks):
            if bounds and before < bounds[-1][1]:
                bounds[-1][1] = max(bounds[-1][1], after)
            else:
                bounds.append([before, after])
        pairs = [(anchors.places[before], anchors.places[after]) for before, after in bounds]
        aligned = self.excerpts(text, [Excerpt(a.last, b.first, a.end, b.start) for a, b in pairs])
        words = list(words)
        for (before, after), new in reversed(list(zip(bounds, aligned, strict=True))):
            if new is not None:
                words[anchors.indices[before] + 1 : anchors.indices[after]] = new
        return words, None not in aligned

    def _align(self, pairs: list[tuple[Audio, str]]) -> list[Alignment | InputError]:
        return self.aligner.align_batch([(*pair, self.language) for pair in pairs])


def _moved(word: AlignedWord, excerpt: Excerpt) -> AlignedWord:
    def moved(seconds: float) -> float:
        return min(max(round(excerpt.start + seconds, 4), excerpt.start), excerpt.end)

    span = word.span and (word.span[0] + excerpt.first, word.span[1] + excerpt.first)
    phones = tuple(x._replace(start=moved(x.start), end=moved(x.end)) for x in word.phones)
    return replace(word, span=span, phones=phones)
