"""The one spectrogram that everything listens to.

Its window is short, so that it shows when a sound changes and hides the speaker's pitch. Two
steps make one frame of the search: frame t covers seconds t / 100 to (t + 1) / 100.
"""

from functools import cache

import torch
from torch import nn

from aligncli.filterbank import filterbank

SAMPLE_RATE = 16000
WINDOW, HOP, BANDS = 256, 80, 40
STEPS_PER_FRAME = 2
FRAME_SAMPLES = HOP * STEPS_PER_FRAME
FRAME_RATE = SAMPLE_RATE // FRAME_SAMPLES
STEP_RATE = SAMPLE_RATE // HOP
RUMBLE_BANDS = 2
FLOOR = 3e-8  # of the loud frames' power: anything quieter is simply silence


def mel_power(samples: torch.Tensor) -> torch.Tensor:
    """[samples] to [steps, BANDS]; a last, partial frame is completed with silence."""
    lead = (WINDOW - HOP) // 2
    padded = nn.functional.pad(samples, (lead, lead + -len(samples) % FRAME_SAMPLES))
    spectrum = torch.fft.rfft(padded.unfold(0, WINDOW, HOP) * _window(samples.device))
    squares = torch.view_as_real(spectrum).square_()
    return (squares[..., 0] + squares[..., 1]) @ mel_filters(samples.device)


def audible(power: torch.Tensor) -> torch.Tensor:
    """[steps]: the power in all but the lowest bands, where a rumble can dwarf the speech."""
    return power[:, RUMBLE_BANDS:].sum(1)


def log_mels(power: torch.Tensor, gain: float = 1.0) -> torch.Tensor:
    """Power relative to the loudest 200 ms, compressed so that it spans about -1 to 3."""
    level = audible(power).topk(min(len(power), STEP_RATE // 5)).values.median()
    return (power * (gain / (level + 1e-12))).add_(FLOOR).log_().mul_(0.25).add_(3)


def to_power(mels: torch.Tensor) -> torch.Tensor:
    """Undo the compression of `log_mels`."""
    return (mels - 3).mul_(4).exp_()


def mean_spectrum(mels: torch.Tensor) -> torch.Tensor:
    """[BANDS], over the louder steps, so that it tells of the voice and not of the pauses."""
    weights = torch.sigmoid(8 * (mels.amax(1) - 1.2))
    return weights @ mels / (weights.sum() + 1e-6)


@cache
def mel_filters(device: torch.device | None = None) -> torch.Tensor:
    """[bins, BANDS]"""
    filters = filterbank(SAMPLE_RATE, WINDOW, BANDS, 80, SAMPLE_RATE / 2, unit_area=False)
    return filters.T.contiguous().to(device)


@cache
def _window(device: torch.device) -> torch.Tensor:
    return torch.hann_window(WINDOW, device=device)
