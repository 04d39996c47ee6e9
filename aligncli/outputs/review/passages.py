"""Cuts an utterance into passages: one speaker each, and short enough to load and draw at once."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from aligncli.alignment import AlignedWord
from aligncli.chunks import rechunk
from aligncli.corpus import Utterance
from aligncli.files import fingerprint
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance
from aligncli.outputs.phrases import extents

RATE = 16000
# In seconds. Up to _UNCUT is one passage, which covers the clips of most TTS and ASR corpora.
_UNCUT, _SHORTEST, _LONGEST = 24.0, 8.0, 16.0
_MARGIN = 0.3  # of the neighbouring passages' audio, so that a first or last word has context
_MAX_TRAILING_PAUSE = 0.5
_FAILED_SECONDS = 60.0  # enough to hear what is wrong, and as wide as a browser's canvas gets


class Punctuated(NamedTuple):
    """A word, and the transcript's spaces and punctuation on each side of it."""

    word: AlignedWord
    before: str
    after: str
    characters: range  # of all three, in the transcript


@dataclass(frozen=True, slots=True)
class Passage:
    """Times are seconds into the utterance."""

    utterance: Utterance
    aligned: AlignedUtterance | None  # None: it failed, and there are no words
    speaker: str
    start: float
    end: float
    words: Sequence[Punctuated]  # one that lasts longer than a passage is in several
    samples: np.ndarray
    samples_start: float = 0.0

    @property
    def characters(self) -> range:
        """Its part of the transcript, without the spaces around that."""
        text = plain_text(self.utterance)
        if self.aligned is None or not isinstance(self.utterance.text, str):
            return range(len(text))
        first, last = self.words[0].characters.start, self.words[-1].characters.stop
        first += len(text[first:last]) - len(text[first:last].lstrip())
        return range(first, first + len(text[first:last].rstrip()))


class _Stretch(NamedTuple):
    speaker: str
    start: float
    end: float
    words: slice


def transcript_hash(utterance: Utterance) -> str | None:
    """Names the transcript that an edit was made on. None for tokens, which cannot be retyped.

    It covers labels and notes too, since aligning may bring those into `utterance.text`.
    """
    text = utterance.transcript.text if utterance.transcript else utterance.text
    return fingerprint(text) if isinstance(text, str) else None


def plain_text(utterance: Utterance) -> str:
    """Its transcript, or its tokens with spaces between them."""
    return utterance.text if isinstance(utterance.text, str) else " ".join(utterance.text)


def passages(recording: AlignedRecording, aligned: AlignedUtterance) -> Iterator[Passage]:
    """In time order, leaving out those that are all pause."""
    words = _punctuated(aligned)
    # Each passage's audio lies whole in the chunk that it starts in.
    size = round((_UNCUT + 2 * _MARGIN + 1) * RATE)
    chunks = rechunk(aligned.audio.blocks(RATE), size, context=size)
    chunk, chunk_start, chunk_stop = np.empty(0, np.float32), 0, 0
    for speaker, start, end, inside in _stretches(recording, aligned):
        first, last = round(max(start - _MARGIN, 0) * RATE), round((end + _MARGIN) * RATE)
        while first >= chunk_stop and (following := next(chunks, None)):
            chunk, own = following
            chunk_start, chunk_stop = chunk_stop - own.start, chunk_stop + size
        samples = chunk[first - chunk_start : last - chunk_start]
        yield Passage(
            aligned.utterance, aligned, speaker, start, end, words[inside], samples, first / RATE
        )


def failed_passage(utterance: Utterance, speaker: str) -> Passage:
    """The start of its audio, with all of its text. Raises `InputError` if there is no audio."""
    audio = utterance.open_audio()
    samples, _ = next(rechunk(audio.blocks(RATE), round(_FAILED_SECONDS * RATE)))
    return Passage(utterance, None, speaker, 0.0, audio.duration, (), samples)


def _punctuated(aligned: AlignedUtterance) -> list[Punctuated]:
    text, words = aligned.utterance.text, aligned.alignment.words
    if not isinstance(text, str):
        return [Punctuated(word, " ", "", range(0)) for word in words]
    found, stop = [], 0
    remaining = iter(extents(text, [word.span for word in words if word.span]))
    for word in words:
        if word.span:
            (start, end), extent = word.span, next(remaining)
            before, after, stop = text[extent.first : start], text[end : extent.last], extent.last
            found.append(Punctuated(word, before, after, range(extent.first, stop)))
        else:
            found.append(Punctuated(word, " ", " ", range(stop, stop)))
    return found


def _stretches(recording: AlignedRecording, aligned: AlignedUtterance) -> Iterator[_Stretch]:
    """Cut at each change of speaker, and again within a turn that is too long."""
    starts, ends, end = [], [], 0.0
    for word in aligned.alignment.words:
        end = word.phones[-1].end if word.phones else end
        # An unspoken word has no length, and goes with the word before it.
        starts.append(word.phones[0].start if word.phones else end)
        ends.append(end)

    def pause_after(index: int) -> float:
        following = bisect_right(ends, ends[index], index)  # the next word that was spoken
        return max(starts[following] - ends[index], 0) if following < len(ends) else 0.0

    def cut_after(index: int) -> float:
        return ends[index] + min(pause_after(index) / 2, _MAX_TRAILING_PAUSE)

    first, cut = 0, 0.0
    for speaker, turn in groupby(speaker for speaker, _ in recording.speakers(aligned)):
        stop = first + len(list(turn))
        turn_end = cut_after(stop - 1) if stop < len(ends) else aligned.audio.duration
        cuts = [cut]
        while turn_end - cut > _UNCUT:  # in the longest pause within range, or else anywhere
            earliest = bisect_left(ends, cut + _SHORTEST, first, stop)
            candidates = range(earliest, bisect_right(ends, cut + _LONGEST, first, stop))
            best = max(candidates, key=lambda index: (pause_after(index), index), default=None)
            cuts.append(cut := cut + _LONGEST if best is None else cut_after(best))
        for start, end in pairwise([*cuts, turn_end]):
            low = first if start == cuts[0] else bisect_right(ends, start, first, stop)
            high = stop if end == turn_end else bisect_right(ends, end, first, stop)
            high += high < stop and starts[high] < end  # a word that the cut goes through
            if low < high:
                yield _Stretch(speaker, start, end, slice(low, high))
        first, cut = stop, turn_end
