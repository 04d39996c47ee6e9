"""Data augmentation: which effects and backgrounds an example gets, and how often."""

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch

from aligncli.acoustic.features import FRAME_RATE, SUBFRAMES, to_power
from aligncli.acoustic.inventory import PAUSE
from aligncli.acoustic.model import Model
from aligncli.matching.graph import SILENCE
from aligncli.matching.words import group_of
from aligncli.text.ipa import manner
from aligncli.training.backgrounds import Backgrounds
from aligncli.training.cache import Labels
from aligncli.training.effects import Effects, decibels
from aligncli.training.sampling import Labelled, Rng, Sampler, Transcribed
from aligncli.training.tempo import hesitate, retime
from aligncli.training.training_set import TrainingSet

OUTSIDE = 9  # frames by which a pause is taken to go on beyond the audio: more than an edge state


class Augmenter:
    def __init__(self, model: Model, data: TrainingSet, numbers: Sequence[int]) -> None:
        self.features, self.cache = deepcopy(model.features), data.cache
        self.inventory = model.inventory
        # Only vowels: a held nasal is too like a note of music.
        self.can_hold = np.array([manner(label) == "vowel" for label in self.inventory.labels])
        self.effects = Effects(self.features)
        self.backgrounds = Backgrounds(self.features, self.effects, data, numbers)

    def by_group(self, numbers: Sequence[int]) -> list[list[int]]:
        groups = defaultdict(list)
        for number in numbers:
            groups[group_of(self.cache[number].words, self.inventory)].append(number)
        return list(groups.values())

    def transcribed(self, numbers: Sequence[int]) -> Sampler[Transcribed]:
        """Clean examples, for losses that need a teacher to see them so."""

        def load(number: int, rng: Rng) -> Transcribed:
            example = self.cache[number]
            return Transcribed(self.cache.mels(example), example.words)

        return Sampler(self.by_group(numbers), load)

    def labelled(self, numbers: Sequence[int]) -> Sampler[Labelled]:
        def load(number: int, rng: Rng) -> Labelled:
            if rng.random() < 0.2:
                frames, pause = int(rng.integers(60, 400)), np.array([PAUSE])
                edges = np.array([-OUTSIDE, frames + OUTSIDE], float)
                labels = Labels(np.array([SILENCE]), pause, edges, pause == PAUSE, pause[:0])
                return Labelled(self.speechless(frames, rng), labels)
            return self.vary(self.cache.mels(self.cache[number]), self.cache.labels(number), rng)

        return Sampler(self.by_group(numbers), load)

    def vary(self, mels: torch.Tensor, labels: Labels, rng: Rng) -> Labelled:
        """Another tempo, extent, voice, room and channel."""
        mels, labels = self.retimed(mels, labels, rng)
        edges, margins = labels.edges, (0, 0)
        frames, extent = len(mels) // SUBFRAMES, rng.random()
        if extent < 0.3:
            start, end = _some_words(labels, edges, rng) if extent < 0.1 else _any_part(frames, rng)
            start = int(np.clip(start, 0, frames - 1))
            mels, edges = mels[start * SUBFRAMES : max(end, start + 3) * SUBFRAMES], edges - start
        elif extent < 0.45 and labels.phones[0] == labels.phones[-1] == PAUSE:
            margins = int(rng.integers(2 * FRAME_RATE)), int(rng.integers(2 * FRAME_RATE))
            edges = np.r_[-OUTSIDE, edges[1:-1] + margins[0], edges[-1] + sum(margins) + OUTSIDE]
        return Labelled(self.degrade(mels, rng, margins), replace(labels, edges=edges))

    def retimed(self, mels: torch.Tensor, labels: Labels, rng: Rng) -> Labelled:
        if rng.random() < 0.5:
            mels, labels = retime(mels, labels, rng)
        while rng.random() < 0.25:
            mels, labels = hesitate(mels, labels, self.can_hold, rng)
        return Labelled(mels, labels)

    def revoice(self, mels: torch.Tensor, rng: Rng) -> torch.Tensor:
        """Only changes that hide no sound."""
        return self._levelled(self._voice(mels, rng), rng)

    def degrade(
        self, mels: torch.Tensor, rng: Rng, margins: tuple[int, int] = (0, 0)
    ) -> torch.Tensor:
        """No sound moves, but for the frames of background that `margins` add at each end."""
        effects, power = self.effects, self._voice(mels, rng)
        if rng.random() < 0.03:
            power = effects.whisper(power, rng)
        if rng.random() < 0.1:
            power = effects.fade(power, rng)
        level, (before, after) = power.mean(), (SUBFRAMES * margin for margin in margins)
        power = torch.nn.functional.pad(power, (0, 0, before, after))
        if rng.random() < 0.2:
            power = effects.reverberate(power, rng)
        if before or after or rng.random() < 0.6:
            gain = decibels(-rng.triangular(-3, 8, 42))
            # Music is often turned down for the speech, and up again after it.
            alone = max(gain, decibels(rng.uniform(-20, 3))) if rng.random() < 0.6 else gain
            times = [before * 0.7, before + 1, len(power) - after - 2, len(power) - after * 0.7]
            gains = np.interp(range(len(power)), times, [alone, gain, gain, alone])
            envelope = torch.from_numpy(gains).float()[:, None] if before + after else gain
            power = effects.mix(
                power, self.backgrounds.draw(len(power), rng) * (level * envelope), rng
            )
        return self._channel(power, level, rng)

    def speechless(self, frames: int, rng: Rng) -> torch.Tensor:
        """Log mels of a background alone, often as loud as speech."""
        power = self.backgrounds.draw(frames * SUBFRAMES, rng)
        if rng.random() < 0.3:
            other = self.backgrounds.draw(len(power), rng) * decibels(rng.uniform(-25, 0))
            power = self.effects.mix(power, other, rng)
        if rng.random() < 0.2:
            power = power + self.backgrounds.bang(len(power), rng) * decibels(rng.uniform(10, 50))
        if rng.random() < 0.15:
            power = self.effects.reverberate(power, rng)
        power *= rng.random() > 0.03  # digital silence
        return self._channel(power, power.mean(), rng)

    def _voice(self, mels: torch.Tensor, rng: Rng) -> torch.Tensor:
        """The far end of the warp turns a woman's voice into a child's."""
        factor = rng.uniform(1.1, 1.4) if rng.random() < 0.12 else np.exp(rng.normal(0, 0.06))
        tilt = self.effects.curve(5, rng) * rng.uniform(0, 0.3)
        return to_power(self.effects.warp(mels, factor) + tilt)

    def _channel(self, power: torch.Tensor, level: torch.Tensor, rng: Rng) -> torch.Tensor:
        if rng.random() < 0.08:
            bang = self.backgrounds.bang(len(power), rng)
            power = power + bang * (level * decibels(rng.uniform(-15, 8)))
        effects = self.effects
        for effect, chance in (
            (effects.rumble, 0.1),
            (effects.gate, 0.04),
            (effects.limit_band, 0.25),
        ):
            if rng.random() < chance:
                power = effect(power, rng)
        return self._levelled(power, rng)

    def _levelled(self, power: torch.Tensor, rng: Rng) -> torch.Tensor:
        """In a long recording, something louder nearby can set the level."""
        gain = decibels(-rng.triangular(0, 0, 32)) if rng.random() < 0.2 else 1.0
        return self.features.log_mels(power, float(gain))


def _any_part(frames: int, rng: Rng) -> tuple[int, int]:
    length = min(frames, int(rng.integers(50, 300)))
    start = int(rng.integers(frames - length + 1))
    return start, start + length


def _some_words(labels: Labels, edges: np.ndarray, rng: Rng) -> tuple[int, int]:
    """One to three, as an editor would cut them out: with no margin."""
    indices = labels.word_indices
    first = rng.choice(indices[indices >= 0]) if indices.max() >= 0 else indices.max()
    inside = np.flatnonzero((indices >= first) & (indices <= first + rng.choice([0, 0, 1, 2])))
    return round(edges[inside[0]] + rng.normal()), round(edges[inside[-1] + 1] + rng.normal())
