"""Finds where a pause is silent. The aligner's pauses also hold breaths, music and fading words."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from aligncli.chunks import rechunk
from aligncli.corpus import Audio

Stretch = tuple[float, float]  # seconds

MARGIN = 0.15  # seconds of pause on each side of a clip, where there is that much
_SHORTEST_MARGIN, _LONGEST_MARGIN = 0.03, 0.4
# Decibels under the speech nearby. The first is silence in any recording. In a noisy one, anything
# near the noise floor is too, up to the second: what is louder than that spoils a clip.
_SILENT, _NEVER_SILENT = 27.0, 15.0
_ABOVE_FLOOR = 6.0
_NEARBY = 5.0  # seconds either way: speakers and takes differ in level
_FRAMES_PER_SECOND, _FRAMES_PER_BLOCK = 100, 3000


class Pause(NamedTuple):
    end_before: float | None  # where a clip may end that stops at the word before it
    start_after: float | None  # and where one may start
    sound: float  # the seconds of it that are not silent


class Loudness:
    """The power of an utterance's 10 ms frames."""

    def __init__(self, audio: Audio, speech: Iterable[Stretch], sounds: Iterable[Stretch]) -> None:
        """`sounds` are never taken for silence, however soft: noises, and other speakers."""
        hop = max(1, audio.rate // _FRAMES_PER_SECOND)
        self._rate, self._duration = audio.rate / hop, audio.duration
        blocks = (x for x, _ in rechunk(audio.blocks(audio.rate), hop * _FRAMES_PER_BLOCK))
        # The variance leaves out a DC offset and most rumble.
        power = np.concatenate([x[: len(x) // hop * hop].reshape(-1, hop).var(1) for x in blocks])
        in_speech = self._mask(speech, len(power))
        self._speech_power = np.r_[0, np.cumsum(power * in_speech, dtype=float)]
        self._speech_frames = np.r_[0, np.cumsum(in_speech)]
        self._floor = float(np.percentile(power[~in_speech], 25)) if not in_speech.all() else 0.0
        power[self._mask(sounds, len(power))] = np.inf
        # A cut needs silence on both sides, so each frame is as loud as its loudest neighbour.
        padded = np.r_[power[:1], power, power[-1:]]
        self._power = np.maximum(np.maximum(padded[:-2], padded[2:]), power)

    def pause(self, start: float, end: float, first: bool, last: bool) -> Pause:
        """`first` and `last` say that it is at the audio's edge, which needs no cut."""
        frames = np.arange(self._frame(start), self._frame(end))
        times, power = (frames + 0.5) / self._rate, self._power[frames]
        speech = self._speech_near(start if not first else end)
        ceiling = speech * _ratio(-_NEVER_SILENT)
        limit = min(max(speech * _ratio(-_SILENT), self._floor * _ratio(_ABOVE_FLOOR)), ceiling)
        silent = power <= limit

        def cut(margins: np.ndarray, room: float) -> float | None:
            """The silent frame that leaves the nearest to the usual margin."""
            within = margins <= _LONGEST_MARGIN
            usable = silent & within & (margins >= _SHORTEST_MARGIN) & (margins <= room)
            if not usable.any() or np.median(power[within]) > ceiling:  # a lull in music
                return None
            return float(times[usable][np.abs(margins[usable] - MARGIN).argmin()])

        length = end - start
        # One clip's end may not come after the next one's start.
        before = None if first else cut(times - start, length - _SHORTEST_MARGIN * (not last))
        after = None if last else cut(end - times, end - (before or start))
        if last and (length <= MARGIN or (before is None and length <= _LONGEST_MARGIN)):
            before = self._duration
        if first and (length <= MARGIN or (after is None and length <= _LONGEST_MARGIN)):
            after = 0.0
        return Pause(before, after, float((~silent).sum() / self._rate))

    def _frame(self, time: float) -> int:
        return min(max(round(time * self._rate), 0), len(self._speech_frames) - 1)

    def _speech_near(self, time: float) -> float:
        first, last = self._frame(time - _NEARBY), self._frame(time + _NEARBY)
        frames = self._speech_frames[last] - self._speech_frames[first]
        return float(self._speech_power[last] - self._speech_power[first]) / max(frames, 1)

    def _mask(self, stretches: Iterable[Stretch], frames: int) -> np.ndarray:
        mask = np.zeros(frames, bool)
        for start, end in stretches:
            mask[max(round(start * self._rate), 0) : max(round(end * self._rate), 0)] = True
        return mask


def _ratio(decibels: float) -> float:
    return 10 ** (decibels / 10)
