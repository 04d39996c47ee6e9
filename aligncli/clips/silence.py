"""Finds where a pause is silent. The aligner's pauses also hold breaths, music and fading words."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from aligncli.chunks import rechunk
from aligncli.corpus import Audio

Stretch = tuple[float, float]  # seconds

MARGIN = 0.15  # seconds of pause on each side of a clip, where there is that much
_SHORTEST_MARGIN, _LONGEST_MARGIN = 0.03, 0.4
# Decibels under the speech nearby. The first is silence in any recording. In a noisy one, so is
# what lies near the noise floor and is not music: up to the second, unless the noise is steady.
_SILENT, _LOUD_BACKGROUND = 27.0, 15.0
_ABOVE_FLOOR = 6.0  # decibels
_STEADY = 3.0  # decibels between the pauses' 10th and 60th percentiles; babble has more
_MUSICAL = 0.2  # the tonality of noise and room tone is under 0.15, and that of music over 0.2
_SHORTEST_MUSIC = 30  # frames: less may be the echo of a vowel
_TONAL_FRAMES = 6  # in a window that resolves partials
_TONAL_BINS = slice(6, 180)  # 100 to 3,000 Hz
_NEARBY = 5.0  # seconds either way: speakers and takes differ in level
_FRAMES_PER_SECOND, _FRAMES_PER_BLOCK = 100, 3000


class Pause(NamedTuple):
    end_before: float | None  # where a clip may end that stops at the word before it
    start_after: float | None  # and where one may start
    sound: float  # the seconds of it that are not silent


class Loudness:
    """The power and tonality of an utterance's 10 ms frames."""

    def __init__(self, audio: Audio, speech: Iterable[Stretch], sounds: Iterable[Stretch]) -> None:
        """`sounds` are never taken for silence, however soft: noises, and other speakers."""
        hop = max(1, audio.rate // _FRAMES_PER_SECOND)
        self._rate, self._duration = audio.rate / hop, audio.duration
        blocks = (x for x, _ in rechunk(audio.blocks(audio.rate), hop * _FRAMES_PER_BLOCK))
        measures = [(_power(block, hop), _tonality(block, hop)) for block in blocks]
        power, self._tonality = map(np.concatenate, zip(*measures, strict=True))
        in_speech = self._mask(speech, len(power))
        self._speech_power = np.r_[0, np.cumsum(power * in_speech, dtype=float)]
        self._speech_frames = np.r_[0, np.cumsum(in_speech)]
        self._in_pause, pauses = ~in_speech, power[~in_speech]
        self._floor = float(np.percentile(pauses, 25)) if len(pauses) else 0.0
        self._is_steady = _is_steady(pauses)
        power[self._mask(sounds, len(power))] = np.inf
        # A cut needs silence on both sides, so each frame is as loud as its loudest neighbour.
        padded = np.r_[power[:1], power, power[-1:]]
        self._power = np.maximum(np.maximum(padded[:-2], padded[2:]), power)

    def pause(self, start: float, end: float, first: bool, last: bool) -> Pause:
        """`first` and `last` say that it is at the audio's edge, which needs no cut."""
        frames = np.arange(self._frame(start), self._frame(end))
        times, power = (frames + 0.5) / self._rate, self._power[frames]
        speech = self._speech_near(start if not first else end)
        silence = speech * _ratio(-_SILENT)
        ceiling = speech * _ratio(0 if self._is_steady else -_LOUD_BACKGROUND)
        if music := self._has_music(frames, start, silence):
            ceiling = silence
        silent = power <= min(max(silence, self._floor * _ratio(_ABOVE_FLOOR)), ceiling)

        def cut(margins: np.ndarray, room: float) -> float | None:
            """The silent frame that leaves the nearest to the usual margin."""
            within = margins <= _LONGEST_MARGIN
            usable = silent & within & (margins >= _SHORTEST_MARGIN) & (margins <= room)
            if not usable.any() or np.median(power[within]) > ceiling:  # a lull in music
                return None
            return float(times[usable][np.abs(margins[usable] - MARGIN).argmin()])

        length, sound = end - start, float((~silent).sum() / self._rate)
        # One clip's end may not come after the next one's start.
        before = None if first else cut(times - start, length - _SHORTEST_MARGIN * (not last))
        after = None if last else cut(end - times, end - (before or start))
        if music:
            return Pause(before, after, sound)
        if last and (length <= MARGIN or (before is None and length <= _LONGEST_MARGIN)):
            before = self._duration
        if first and (length <= MARGIN or (after is None and length <= _LONGEST_MARGIN)):
            after = 0.0
        return Pause(before, after, sound)

    def _has_music(self, frames: np.ndarray, time: float, silence: float) -> bool:
        """A short pause is judged together with the others nearby."""
        if len(frames) < _SHORTEST_MUSIC:
            first, last = self._frame(time - _NEARBY), self._frame(time + _NEARBY)
            frames = first + np.flatnonzero(self._in_pause[first:last])
        audible = frames[self._power[frames] > silence]
        is_sustained = len(audible) >= max(_SHORTEST_MUSIC, len(frames) / 2)
        return is_sustained and bool(np.median(self._tonality[audible]) > _MUSICAL)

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


def _power(samples: np.ndarray, hop: int) -> np.ndarray:
    """As a variance, which leaves out a DC offset and most rumble."""
    return _framed(samples, hop).var(1)


def _tonality(samples: np.ndarray, hop: int) -> np.ndarray:
    """For each frame, how well its spectrum's fine structure correlates with that 60 ms earlier.

    A note's partials stay where they are. The peaks in noise are random, which gives about 0.
    """
    windows = _framed(samples, size := hop * _TONAL_FRAMES) * np.hanning(size).astype(np.float32)
    spectra = np.log(np.abs(np.fft.rfft(windows)[:, _TONAL_BINS]) + 1e-7)
    bins = spectra.shape[1]
    envelope = sum(spectra[:, k : bins - 8 + k] for k in range(9)) / 9
    fine = spectra[:, 4:-4] - envelope
    fine /= np.maximum(np.linalg.norm(fine, axis=1, keepdims=True), 1)  # digital silence has none
    values = np.repeat((fine[1:] * fine[:-1]).sum(1), _TONAL_FRAMES)
    tonality = np.zeros(len(samples) // hop)
    tonality[_TONAL_FRAMES : _TONAL_FRAMES + len(values)] = values
    return tonality


def _is_steady(power: np.ndarray) -> bool:
    """Judged by the quieter part of the pauses, since the rest has breaths and words' echoes."""
    if not len(smoothed := _framed(power, _TONAL_FRAMES).mean(1)):
        return False
    low, high = np.percentile(smoothed, [10, 60])
    return bool(high <= low * _ratio(_STEADY))


def _framed(values: np.ndarray, size: int) -> np.ndarray:
    return values[: len(values) // size * size].reshape(-1, size)


def _ratio(decibels: float) -> float:
    return 10 ** (decibels / 10)
