"""Other voices, rooms and channels, imitated on the mel spectrogram, where that costs little.

Unless it says otherwise, each effect takes and gives mel power [subframes, bands].
"""

import numpy as np
import torch
from scipy.signal import lfilter
from torch import nn

from aligncli.acoustic.features import SUBFRAME_RATE, FeatureExtractor
from aligncli.training.sampling import Rng

WHITE_SECONDS = 120  # longer than any example, once that has been slowed and padded


def decibels(value: float) -> float:
    """As a ratio of powers."""
    return 10 ** (value / 10)


def stretch(rows: torch.Tensor, length: int) -> torch.Tensor:
    return nn.functional.interpolate(rows.T[None], length, mode="linear")[0].T.contiguous()


class Effects:
    def __init__(self, features: FeatureExtractor) -> None:
        config, filters = features.config, features.filterbank
        bins = np.fft.rfftfreq(config.window, 1 / config.sample_rate)
        self.bands, self.widths = config.bands, filters.sum(0)
        self.hertz = bins @ filters.numpy() / self.widths.numpy()  # the middle of each band
        samples = np.random.default_rng(0).standard_normal(
            WHITE_SECONDS * config.sample_rate, np.float32
        )
        power = features.mel_power(samples)
        self._white = power / power.mean(0)
        # Two sounds in one band reinforce or cancel each other by the cosine of their phase.
        self._phases = (self._white - self._white.flip(0)).mul_(0.45).tanh_()

    def white(self, length: int, rng: Rng) -> torch.Tensor:
        """White noise, with a mean of 1 in every band."""
        start = rng.integers(len(self._white) - length)
        return self._white[start : start + length]

    def mix(self, power: torch.Tensor, other: torch.Tensor, rng: Rng) -> torch.Tensor:
        start = rng.integers(len(self._phases) - len(power))
        phases = self._phases[start : start + len(power)]
        return torch.addcmul(power + other, (power * other).sqrt_(), phases, value=2).clamp_(min=0)

    def curve(self, knots: int, rng: Rng) -> torch.Tensor:
        """[bands], smooth and random."""
        places = np.linspace(0, knots - 1, self.bands)
        return torch.from_numpy(np.interp(places, range(knots), rng.normal(size=knots))).float()

    def warp(self, mels: torch.Tensor, factor: float) -> torch.Tensor:
        """Log mels with their frequencies scaled, as by a shorter or longer vocal tract."""
        bands = np.arange(self.bands)
        source = np.interp(self.hertz / factor, self.hertz, bands)
        return mels @ torch.from_numpy((1 - np.abs(bands[:, None] - source)).clip(0)).float()

    def whisper(self, power: torch.Tensor, rng: Rng) -> torch.Tensor:
        """The same envelope with noise for a source, and weak where the voice would be strong."""
        envelope = nn.functional.avg_pool2d(power[None], 3, 1, 1, count_include_pad=False)[0]
        tilt = 1 / (1 + (rng.uniform(600, 1500) / self.hertz) ** 3)
        return envelope * self.white(len(power), rng) * torch.from_numpy(tilt).float()

    def fade(self, power: torch.Tensor, rng: Rng) -> torch.Tensor:
        """A speaker who trails off or turns away, so that some words are far softer than others."""
        knots = 2 + len(power) // int(rng.uniform(0.4, 1.5) * SUBFRAME_RATE)
        drops = torch.from_numpy(rng.uniform(-18, 12, (knots, 1)).clip(max=0)).float()
        return power * 10 ** (stretch(drops - drops.max(), len(power)) / 10)

    def reverberate(self, power: torch.Tensor, rng: Rng) -> torch.Tensor:
        """From an office to a church."""
        seconds = rng.uniform(0.15, 0.8) if rng.random() < 0.75 else rng.uniform(0.8, 2.5)
        decay = decibels(-60 / (SUBFRAME_RATE * seconds))
        tail = torch.from_numpy(lfilter([0, 0, 1 - decay], [1, -decay], power.numpy(), 0)).float()
        return power + tail * self.white(len(power), rng) * decibels(rng.uniform(-15, 1))

    def rumble(self, power: torch.Tensor, rng: Rng) -> torch.Tensor:
        """Traffic, a fan or breath on the microphone, in the lowest bands and in gusts."""
        knots = torch.from_numpy(rng.normal(0, 2, (2 + len(power) // 80, 1))).float()
        bands = torch.exp(-rng.uniform(2, 6) * torch.arange(self.bands).clamp(max=10))
        level = power.sum(1).mean() * decibels(rng.uniform(-20, 10))
        gusts = stretch(knots, len(power)).exp()
        return power + level * bands * gusts * self.white(len(power), rng)

    def gate(self, power: torch.Tensor, rng: Rng) -> torch.Tensor:
        """An editor or a noise gate has silenced what was quietest."""
        loudness = nn.functional.max_pool1d(power.sum(1)[None], 21, 1, 10).T
        return power * (loudness > loudness.max() * decibels(rng.uniform(-45, -30)))

    def limit_band(self, power: torch.Tensor, rng: Rng) -> torch.Tensor:
        """A telephone, or a codec or sample rate that drops the top of the spectrum."""
        if rng.random() < 0.65:
            low, high, nyquist = rng.uniform(50, 400), rng.uniform(3200, 4200), 4000.0
        else:
            low, high = rng.uniform(20, 200), (nyquist := rng.uniform(4000, 7500))
        hertz = self.hertz
        gains = 1 / (1 + (low / hertz) ** rng.uniform(4, 16)) / (1 + (hertz / high) ** 24)
        gains *= 10 ** -np.clip((hertz - nyquist) / 60, 0, 9)
        hiss = power.mean(1, keepdim=True) * self.white(len(power), rng)
        hiss *= torch.from_numpy(decibels(rng.uniform(-60, -35)) * (hertz < nyquist)).float()
        return power * torch.from_numpy(gains).float() + hiss

    def noise(self, length: int, rng: Rng) -> torch.Tensor:
        """From white to brown, and steady or wandering."""
        slope = self.widths * torch.from_numpy(self.hertz ** -rng.uniform(0, 2)).float()
        shape = self.curve(8, rng) * rng.uniform(0, 1.2)
        if rng.random() < 0.25:
            knots = 2 + length // rng.integers(30, 200)
            shapes = torch.stack([self.curve(12, rng) + rng.normal() for _ in range(knots)])
            shape = shape + stretch(shapes, length) * rng.uniform(0.3, 1.2)
        return self.white(length, rng) * (slope / slope.mean()) * shape.exp()
