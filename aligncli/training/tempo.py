"""Other ways of timing the same words. Each takes log mels and their labels, and gives new ones."""

from dataclasses import replace

import numpy as np
import torch

from aligncli.acoustic.features import MEL_SCALE, SUBFRAME_RATE, SUBFRAMES
from aligncli.acoustic.inventory import PAUSE
from aligncli.matching.graph import SHORT_WORD
from aligncli.training.cache import Labels
from aligncli.training.sampling import Labelled, Rng

GRAIN = 5  # subframes that stay in a row in a held vowel, so that its pitch pulses do
PER_DECIBEL = np.log(10) / 10 / MEL_SCALE  # in log mels


def retime(mels: torch.Tensor, labels: Labels, rng: Rng) -> Labelled:
    """Another tempo, with a long phone drawn out here and there."""
    lengths = np.diff(labels.edges)
    held = (lengths > 7) & (lengths < 30) & (rng.random(len(lengths)) < 0.04)
    drawn_out = np.where(held, 1.5 * 5 ** rng.random(len(held)) ** 2, 1)
    return _stretched(mels, labels, np.exp(rng.uniform(-0.35, 0.25)) * drawn_out)


def slur(mels: torch.Tensor, labels: Labels, rng: Rng) -> Labelled:
    """Some long words go by fast and lose a sound, as "probably" does."""
    indices, factors = labels.word_indices, np.ones(len(labels.phones))
    for word in np.unique(indices[indices >= 0]):
        own = np.flatnonzero(indices == word)
        if len(own) > SHORT_WORD and rng.random() < 0.2:
            factors[own] = rng.uniform(0.6, 1)
            factors[own[rng.integers(1, len(own)) :][: len(own) // 4]] = 0.1
    return _stretched(mels, labels, factors)


def hesitate(mels: torch.Tensor, labels: Labels, can_hold: np.ndarray, rng: Rng) -> Labelled:
    """One phone is held, as in "uh", and may sink or creak. `can_hold` marks the inventory's.

    Read speech has no such sound, so without this it would pass for music or a machine.
    """
    rows = (labels.edges * SUBFRAMES).round().astype(int).clip(0, len(mels))
    at_pause = np.convolve(np.r_[True, labels.phones == PAUSE, True], [1, 0, 1], "valid") > 0
    peaks = mels[(rows[:-1] + rows[1:] - 1) // 2].amax(1)
    is_clear = (peaks > peaks.max() - 16 * PER_DECIBEL).numpy() & (np.diff(rows) > 12)
    chances = (can_hold[labels.phones] & labels.trusted & is_clear) * (1 + 5 * at_pause)
    if not chances.any():
        return Labelled(mels, labels)
    at = rng.choice(len(chances), p=chances / chances.sum())
    margin = (rows[at + 1] - rows[at]) // 4  # the movements into it and out of it keep their speed
    start, end = rows[at] + margin, rows[at + 1] - margin
    added = SUBFRAMES * int(rng.integers(15, 110))
    length = end - start + added
    jitter = np.arange(length) % GRAIN - rng.integers(GRAIN, size=length).repeat(GRAIN)[:length]
    held = mels[(np.linspace(start, end - 1, length).astype(int) + jitter).clip(start, end - 1)]
    decibels = np.interp(np.linspace(0, 1, length), [0, 0.15, 0.85, 1], [0, 1, 1, 0])
    decibels *= np.linspace(rng.uniform(-12, 5), rng.uniform(-12, 5), length).clip(max=0)
    if rng.random() < 0.5:
        decibels += _creak(length, rng)
    room = mels.quantile(0.03, 0).minimum(held)
    held = (held + torch.from_numpy(decibels * PER_DECIBEL).float()[:, None]).maximum(room)
    edges = labels.edges + (np.arange(len(rows)) > at) * added / SUBFRAMES
    return Labelled(torch.cat([mels[:start], held, mels[end:]]), replace(labels, edges=edges))


def _creak(length: int, rng: Rng) -> np.ndarray:
    """Decibels for each subframe: slow, uneven pulses that die away."""
    periods = SUBFRAME_RATE / rng.uniform(22, 65) * np.exp(rng.normal(0, 0.25, length))
    pulses, times = np.r_[0, periods.cumsum()], np.arange(length)
    after = np.searchsorted(pulses, times, "right")
    distance = np.minimum(times - pulses[after - 1], 1.5 * (pulses[after] - times))
    return -np.minimum(rng.uniform(3, 9) * distance, rng.uniform(10, 28))


def _stretched(mels: torch.Tensor, labels: Labels, factors: np.ndarray) -> Labelled:
    moved = np.append(0, (np.diff(labels.edges) * factors).cumsum())
    middles = np.arange(max(1, round(moved[-1])) * SUBFRAMES) + 0.5
    source = np.interp(middles, moved * SUBFRAMES, labels.edges * SUBFRAMES) - 0.5
    before = torch.from_numpy(source.clip(0, len(mels) - 1.001)).float()
    rows = before.long().clamp(max=len(mels) - 2)
    mels = mels[rows].lerp_(mels[rows + 1], (before - rows)[:, None])
    return Labelled(mels, replace(labels, edges=moved))
