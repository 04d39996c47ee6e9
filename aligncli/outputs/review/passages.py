"""Cuts an utterance into passages short enough to load and draw at once."""

import zlib
from base64 import b64encode
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import soundfile

from aligncli.alignment import AlignedWord
from aligncli.corpus import Audio
from aligncli.outputs.aligned import AlignedUtterance
from aligncli.outputs.scores import word_fields

RATE = 16000
_WHOLE, _SHORTEST, _LONGEST = 24.0, 8.0, 16.0  # seconds: what is not cut, and a cut's range
_LEVELS = 1023  # either side of zero: FLAC then takes half the room, and the noise is 70 dB down

Attention = Callable[[Audio, list[str]], np.ndarray]


@dataclass(frozen=True, slots=True)
class Passage:
    aligned: AlignedUtterance
    start: float  # seconds into the utterance
    end: float
    words: Sequence[AlignedWord]  # one that lasts longer than a passage is in several
    samples: np.ndarray

    def data(self, attention: Attention | None) -> dict:
        """What the page needs. Times are seconds into the file."""
        in_file = self.aligned.in_file
        words = [
            word_fields(self.aligned, word)
            | {
                "guessed": word.guessed,
                "transcribed": word.index is not None,
                "phones": [
                    (x.label, in_file(x.start), in_file(x.end), round(x.confidence, 3))
                    for x in word.phones
                ],
            }
            for word in self.words
        ]
        edges = {"start": in_file(self.start), "end": in_file(self.end)}
        data = {**edges, "words": words, "rate": RATE, "audio": _base64(self._flac())}
        phones = [phone.label for word in self.words for phone in word.phones]
        if attention and phones:
            weights = attention(Audio.from_samples(self.samples, RATE), phones)
            levels = np.round(255 * np.sqrt(weights.clip(0, 1))).astype(np.uint8)
            data["attention"] = _base64(zlib.compress(levels.tobytes(), 3))
        return data

    def _flac(self) -> bytes:
        gain = _LEVELS / max(float(np.abs(self.samples).max()), 1e-6)
        coarse = np.round(self.samples * gain).astype(np.int16) * (2**15 // (_LEVELS + 1))
        soundfile.write(file := BytesIO(), coarse, RATE, format="FLAC", compression_level=0.375)
        return file.getvalue()


class _Span(NamedTuple):
    start: float
    end: float


def passages(aligned: AlignedUtterance) -> Iterator[Passage]:
    """In time order, leaving out those that are all pause."""
    words, spans, end = aligned.alignment.words, [], 0.0
    for word in words:
        if word.phones:
            end = word.phones[-1].end
        # An unspoken word goes with the end of the word before it.
        spans.append(_Span(word.phones[0].start if word.phones else end - 1e-6, end))
    spans = [_Span(max(start, 0), max(end, 1e-6)) for start, end in spans]
    starts, ends = [x.start for x in spans], [x.end for x in spans]
    cuts = list(_cuts(starts, ends, aligned.audio.duration))
    pieces = _pieces(aligned.audio.blocks(RATE), (round(cut * RATE) for cut in cuts[1:]))
    for (start, end), samples in zip(pairwise(cuts), pieces, strict=True):
        if inside := words[bisect_right(ends, start) : bisect_left(starts, end)]:
            yield Passage(aligned, start, end, inside, samples)


def _cuts(starts: list[float], ends: list[float], duration: float) -> Iterator[float]:
    """In the longest pause within reach, or else between words, or else anywhere."""
    cut = 0.0
    yield cut
    while duration - cut > _WHOLE:
        earliest, latest = cut + _SHORTEST, cut + _LONGEST
        within = range(bisect_left(ends, earliest), min(bisect_right(ends, latest), len(ends) - 1))
        pauses = [(starts[at + 1] - ends[at], ends[at]) for at in within]
        length, start = max(pauses, default=(0, latest))
        cut = start + min(max(length, 0) / 2, 0.5)
        yield cut
    yield duration


def _pieces(blocks: Iterator[np.ndarray], ends: Iterable[int]) -> Iterator[np.ndarray]:
    held, taken = np.empty(0, np.float32), 0
    for end in ends:
        while taken + len(held) < end and (block := next(blocks, None)) is not None:
            held = np.concatenate([held, block])
        yield held[: end - taken]
        held, taken = held[end - taken :], end


def _base64(content: bytes) -> str:
    return b64encode(content).decode()
