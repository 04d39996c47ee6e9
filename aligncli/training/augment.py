"""Other voices, rooms and channels, imitated on mels because that costs almost nothing."""

from functools import cache

import numpy as np
import torch
from scipy.signal import lfilter
from torch import nn

from aligncli.acoustic.mels import (
    BANDS,
    SAMPLE_RATE,
    STEP_RATE,
    STEPS_PER_FRAME,
    WINDOW,
    log_mels,
    mel_filters,
    mel_power,
    to_power,
)

Rng = np.random.Generator


def augment(mels: torch.Tensor, rng: Rng, harsh: bool = True) -> torch.Tensor:
    """Only `harsh` changes can hide a sound. None of them moves one."""
    power = to_power(_warp(mels, rng) + _curve(rng, 5) * rng.uniform(0, 0.3))
    if harsh:
        for change, chance in (
            (_whisper, 0.04),
            (_reverberate, 0.2),
            (_add_noise, 0.5),
            (_rumble, 0.1),
            (_gate, 0.04),
        ):
            if rng.random() < chance:
                power = change(power, rng)
        if rng.random() < 0.3:
            power = _limit_band(power, rng)
    # In a long recording, a louder voice nearby can set the level.
    gain = 10 ** -rng.uniform(0, 2) if rng.random() < 0.3 else 1.0
    return log_mels(power, gain)


def background(steps: int, rng: Rng) -> torch.Tensor:
    """Mels of a room in which nobody speaks."""
    return log_mels(_noise(steps, rng) * (rng.random() > 0.1), 10 ** -rng.uniform(0, 2))


def retime(mels: torch.Tensor, edges: np.ndarray, rng: Rng) -> tuple[torch.Tensor, np.ndarray]:
    """Another tempo, with a long sound drawn out here and there as people do when they hesitate."""
    lengths = np.diff(edges)
    held = (lengths > 7) & (lengths < 30) & (rng.random(len(lengths)) < 0.05)
    factors = np.exp(rng.uniform(-0.35, 0.25)) * np.where(held, rng.uniform(1.5, 4, len(held)), 1)
    moved = np.append(0, (lengths * factors).cumsum())
    middles = np.arange(max(1, round(moved[-1])) * STEPS_PER_FRAME) + 0.5
    source = np.interp(middles, moved * STEPS_PER_FRAME, edges * STEPS_PER_FRAME) - 0.5
    before = torch.from_numpy(source.clip(0, len(mels) - 1.001)).float()
    steps = before.long().clamp(max=len(mels) - 2)
    return mels[steps].lerp_(mels[steps + 1], (before - steps)[:, None]), moved


def _stretch(mels: torch.Tensor, steps: int) -> torch.Tensor:
    return nn.functional.interpolate(mels.T[None], steps, mode="linear")[0].T.contiguous()


def _warp(mels: torch.Tensor, rng: Rng) -> torch.Tensor:
    """A shorter or longer vocal tract. The far end turns a woman's voice into a child's."""
    factor = rng.uniform(1.1, 1.4) if rng.random() < 0.15 else np.exp(rng.normal(0, 0.06))
    source = torch.from_numpy(np.interp(_hertz() / factor, _hertz(), np.arange(BANDS))).float()
    return mels @ (1 - (torch.arange(BANDS)[:, None] - source).abs()).clamp(min=0)


def _whisper(power: torch.Tensor, rng: Rng) -> torch.Tensor:
    """The same envelope with noise for a source, and weak where the voice would be strong."""
    envelope = nn.functional.avg_pool2d(power[None], 3, 1, 1, count_include_pad=False)[0]
    tilt = 1 / (1 + (rng.uniform(600, 1500) / _hertz()) ** 3)
    return envelope * _white(len(power), rng) * torch.from_numpy(tilt).float()


def _reverberate(power: torch.Tensor, rng: Rng) -> torch.Tensor:
    decay = 1e-6 ** (1 / (STEP_RATE * rng.uniform(0.15, 0.8)))
    tail = torch.from_numpy(lfilter([0, 0, 1 - decay], [1, -decay], power.numpy(), 0)).float()
    return power + tail * _white(len(power), rng) * 10 ** rng.uniform(-1.5, 0)


def _add_noise(power: torch.Tensor, rng: Rng) -> torch.Tensor:
    noise = _noise(len(power), rng)
    noise *= power.mean() / noise.mean() * 10 ** (-rng.triangular(-3, 10, 42) / 10)
    # Two sounds in one band reinforce or cancel each other by chance.
    beat = (_white(len(power), rng) - _white(len(power), rng)).mul_(0.45).tanh_()
    return power + noise + 2 * (power * noise).sqrt_() * beat


def _rumble(power: torch.Tensor, rng: Rng) -> torch.Tensor:
    """Traffic, a fan or breath on the microphone, in the lowest bands and in gusts."""
    gusts = _stretch(
        torch.from_numpy(rng.normal(0, 2, (2 + len(power) // 80, 1))).float(), len(power)
    )
    bands = torch.exp(-rng.uniform(2, 6) * torch.arange(BANDS).clamp(max=10))
    level = power.sum(1).mean() * 10 ** rng.uniform(-2, 1)
    return power + level * bands * gusts.exp() * _white(len(power), rng)


def _gate(power: torch.Tensor, rng: Rng) -> torch.Tensor:
    """An editor or a noise gate has silenced what was quietest."""
    loudness = nn.functional.max_pool1d(power.sum(1)[None], 21, 1, 10).T
    return power * (loudness > loudness.max() * 10 ** rng.uniform(-4.5, -3))


def _limit_band(power: torch.Tensor, rng: Rng) -> torch.Tensor:
    """A telephone, or a codec or sample rate that drops the top of the spectrum."""
    if rng.random() < 0.65:
        low, high, nyquist = rng.uniform(50, 400), rng.uniform(3200, 4200), 4000.0
    else:
        low, high = rng.uniform(20, 200), (nyquist := rng.uniform(4000, 7500))
    gains = 1 / (1 + (low / _hertz()) ** rng.uniform(4, 16)) / (1 + (_hertz() / high) ** 24)
    gains *= 10 ** -np.clip((_hertz() - nyquist) / 60, 0, 9)
    hiss = power.mean(1, keepdim=True) * _white(len(power), rng) * 10 ** rng.uniform(-6, -3.5)
    return power * torch.from_numpy(gains).float() + hiss * torch.from_numpy(_hertz() < nyquist)


def _noise(steps: int, rng: Rng) -> torch.Tensor:
    """From white to brown, and steady or wandering."""
    slope = mel_filters().sum(0) * torch.from_numpy(_hertz() ** -rng.uniform(0, 2)).float()
    shape = _curve(rng, 8) * rng.uniform(0, 1.2)
    if rng.random() < 0.25:
        shapes = [_curve(rng, 12) + rng.normal() for _ in range(2 + steps // rng.integers(30, 200))]
        shape = shape + _stretch(torch.stack(shapes), steps) * rng.uniform(0.3, 1.2)
    return _white(steps, rng) * (slope / slope.mean()) * shape.exp()


def _curve(rng: Rng, knots: int) -> torch.Tensor:
    """[BANDS], smooth and random."""
    values = np.interp(np.linspace(0, knots - 1, BANDS), range(knots), rng.normal(size=knots))
    return torch.from_numpy(values).float()


def _white(steps: int, rng: Rng) -> torch.Tensor:
    """The mel power of white noise, with a mean of 1 in every band."""
    start = rng.integers(len(_white_noise()) - steps)
    return _white_noise()[start : start + steps]


@cache
def _white_noise() -> torch.Tensor:
    samples = torch.randn(120 * SAMPLE_RATE, generator=torch.Generator().manual_seed(0))
    power = mel_power(samples)
    return power / power.mean(0)


@cache
def _hertz() -> np.ndarray:
    """The middle of each band."""
    filters = mel_filters().numpy()
    return np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE) @ filters / filters.sum(0)
