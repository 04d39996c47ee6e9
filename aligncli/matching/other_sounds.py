"""Finds untranscribed speech and noises between the words, and gives tags their times."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aligncli.acoustic.features import FRAME_RATE
from aligncli.alignment import NOISE, NOISE_WORD, UNTRANSCRIBED, AlignedWord, Phone
from aligncli.matching.paths import runs

# A pause holds a noise where it is nearly as loud as the speech, and well above the background.
BELOW_SPEECH, ABOVE_BACKGROUND = 6.0, 15.0  # decibels
CLEARLY = 4 / 3  # times as like speech as a frame must be to count as that
# The rest are frames.
MIN_NOISE = 12  # a click is shorter
MAX_NOISE = 300  # in one gap; more is a background, such as music, and stays a pause
MIN_SPEECH = 4  # a skip leaves less than this behind
MIN_UNTRANSCRIBED = 6  # of speech; less is a smack of the lips
MIN_SAID_ALONE = 18  # clearly, far from other words; less is a note that resembles a vowel
BRIDGE = 50  # of quiet, which do not end a sound
TOUCHING = 3  # between a sound and a word, which are too few to be a pause
TAG_SPEECH = 200  # that one tag may stand for: a cough or a few inaudible words, not a sentence


class Sound(NamedTuple):
    start: int
    end: int
    speech: int  # how many of its frames are speech


def add_other_sounds(
    words: Sequence[AlignedWord],
    tags: Collection[int],
    likeness: np.ndarray,
    in_words: np.ndarray,
    loudness: np.ndarray,
    duration: float,
) -> Iterator[AlignedWord]:
    """The words, with each sound in its gap. A frame is speech if its `likeness` is over 1."""
    speech, clear = likeness > 1, likeness > CLEARLY
    pending = _sounds(speech, _loud(loudness, in_words), in_words)[::-1]
    if not (pending or tags):
        yield from words
        return
    untimed: list[AlignedWord] = []
    free = 0.0  # since when no word has been speaking
    for word in [*words, None]:
        if word and not word.phones:
            untimed.append(word)
            continue
        until, sounds = word.phones[0].start if word else duration, []
        while pending and (pending[-1].start + pending[-1].end) / 2 < until * FRAME_RATE:
            sounds.append(pending.pop())
        if untimed or sounds:
            yield from _Gap(free, until, speech, clear, loudness).fill(untimed, tags, sounds)
        if word:
            yield word
            untimed, free = [], word.phones[-1].end


def _loud(loudness: np.ndarray, in_words: np.ndarray) -> np.ndarray:
    """Which frames of the pauses hold a laugh, a cough, a bang or music."""
    noise = np.zeros(len(loudness), bool)
    words = loudness[in_words] if in_words.any() else loudness
    usual = np.partition(words, len(words) // 2)[len(words) // 2]
    quietest = int((~in_words).sum()) // 5  # so that music is the background where it fills pauses
    background = np.partition(loudness, quietest)[quietest]
    loud = ~in_words & (loudness > max(usual - BELOW_SPEECH, background + ABOVE_BACKGROUND))
    for start, end in runs(loud):
        noise[start:end] = end - start >= MIN_NOISE
    return noise


def _sounds(speech: np.ndarray, noise: np.ndarray, in_words: np.ndarray) -> list[Sound]:
    """Speech apart from noise, so that music beside a word does not pass for more speech."""
    if not (speech.any() or noise.any()):
        return []
    spoken = _bridged(speech, in_words)
    taken = in_words.copy()
    for start, end in spoken:
        taken[start:end] = True
    found = sorted(spoken + _bridged(noise & ~taken, taken))
    return [Sound(start, end, int(speech[start:end].sum())) for start, end in found]


def _bridged(mask: np.ndarray, barriers: np.ndarray) -> list[list[int]]:
    stretches: list[list[int]] = []
    for start, end in runs(mask):
        near = stretches and start - stretches[-1][1] < BRIDGE
        if near and not barriers[stretches[-1][1] : start].any():
            stretches[-1][1] = end
        elif end - start >= MIN_SPEECH:
            stretches.append([start, end])
    return stretches


class _Gap(NamedTuple):
    """The seconds between two timed words."""

    start: float
    end: float
    speech: np.ndarray
    clear: np.ndarray
    loudness: np.ndarray

    def fill(
        self, untimed: list[AlignedWord], tags: Collection[int], sounds: list[Sound]
    ) -> list[AlignedWord]:
        """Its unspoken words and tags in their order, among the sounds that no tag names."""
        count = sum(word.index in tags for word in untimed)
        named, unnamed = self._share(sounds, count) if count else ([], sounds)
        noises = [sound for sound in unnamed if not self._is_speech(sound)]
        if sum(sound.end - sound.start + BRIDGE for sound in noises) > MAX_NOISE:
            unnamed = [sound for sound in unnamed if sound not in noises]
        others = [word for sound in unnamed if (word := self._unnamed(sound))]
        filled = []
        for word in untimed:
            if word.index in tags and named and (phones := self._phones(named.pop(0), 1.0)):
                while others and others[0].phones[0].start < phones[0].start:
                    filled.append(others.pop(0))
                word = replace(word, phones=phones)
            filled.append(word)
        return filled + others

    def _share(self, sounds: list[Sound], tags: int) -> tuple[list[Sound], list[Sound]]:
        """The longest sounds, one for each tag, and what is left over."""
        by_length = sorted(sounds or self._loudest(), key=lambda sound: sound.start - sound.end)
        named, left = by_length[:tags], by_length[tags:]
        if 0 < len(named) < tags:
            start, end, _ = named.pop(0)
            cuts = np.linspace(start, end, tags - len(named) + 1).round().astype(int).tolist()
            named += map(self._sound, cuts, cuts[1:])
        for at, (start, end, speech) in enumerate(named):
            if speech > TAG_SPEECH + MIN_UNTRANSCRIBED:
                cut = start + int(np.flatnonzero(self.speech[start:end])[TAG_SPEECH])
                named[at], left = self._sound(start, cut), [*left, self._sound(cut, end)]
        return sorted(named), sorted(left)

    def _loudest(self) -> list[Sound]:
        """For a tag whose sound is faint."""
        first, last = int(np.ceil(self.start * FRAME_RATE)), int(self.end * FRAME_RATE)
        if (length := min(MIN_NOISE, last - first)) < 1:
            return []
        start = first + int(np.convolve(self.loudness[first:last], [1] * length, "valid").argmax())
        return [self._sound(start, start + length)]

    def _sound(self, start: int, end: int) -> Sound:
        return Sound(start, end, int(self.speech[start:end].sum()))

    def _is_speech(self, sound: Sound) -> bool:
        distance = min(sound.start - self.start * FRAME_RATE, self.end * FRAME_RATE - sound.end)
        if distance < BRIDGE:
            return sound.speech >= MIN_UNTRANSCRIBED
        return self.clear[sound.start : sound.end].sum() >= MIN_SAID_ALONE

    def _unnamed(self, sound: Sound) -> AlignedWord | None:
        is_speech = self._is_speech(sound)
        label, confidence = (UNTRANSCRIBED, 0.0) if is_speech else (NOISE_WORD, 1.0)
        phones = self._phones(sound, confidence)
        return AlignedWord(label, None, None, phones, None, confidence) if phones else None

    def _phones(self, sound: Sound, confidence: float) -> tuple[Phone, ...]:
        start, end, near = sound.start / FRAME_RATE, sound.end / FRAME_RATE, TOUCHING / FRAME_RATE
        start = self.start if start - self.start < near else start
        end = self.end if self.end - end < near else end
        return (Phone(NOISE, start, end, 0.0, confidence),) if start < end else ()
