"""The STFT, the log-mel spectrogram, and Griffin-Lim to invert it.

Samples are shaped [frames, hop], and STFT frame k is centred on row k.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from aligncli.mel_filters import mel_filters
from aligncli.vocoder.layers import pad
from aligncli.vocoder.streams import CHUNK, framed, overlapped

MOMENTUM = 0.9  # of fast Griffin-Lim: after 32 iterations, 0.5 and 0.99 leave a third more error


@dataclass(frozen=True)
class MelTransform:
    """Slaney's mel filters on STFT magnitudes. Methods take any leading batch dimensions.

    The defaults are those that the bundled networks were trained with. Their 40 ms window
    resolves harmonics, so that pitch can be read from the mel.
    """

    rate: int = 16000
    hop: int = 160
    window_length: int = 640
    fft_length: int = 640
    bands: int = 80
    low: float = 0.0
    high: float | None = None
    power_floor: float = 1e-12
    floor: float = 1e-5

    @cached_property
    def filters(self) -> Tensor:
        """[bands, bins]"""
        high = self.high or self.rate / 2
        bank = mel_filters(self.rate, self.fft_length, self.bands, self.low, high, unit_area=True)
        return bank.to(self.window.device)  # torch's default device, which training may set

    @cached_property
    def to_bins(self) -> Tensor:
        """[bands, bins]: interpolates a value per mel band to a value per STFT bin."""
        peaked = self.filters / self.filters.amax(1, keepdim=True)
        return peaked / peaked.sum(0).clamp(min=1e-3)

    @cached_property
    def window(self) -> Tensor:
        spare = self.fft_length - self.window_length
        return F.pad(torch.hann_window(self.window_length), (spare // 2, spare - spare // 2))

    @property
    def frame_rate(self) -> float:
        return self.rate / self.hop

    @property
    def context(self) -> int:
        """How many other frames a frame's window overlaps on each side."""
        return (self.fft_length - 1) // self.hop

    def stft(self, samples: Tensor) -> Tensor:
        """[frames, hop] to complex [frames, bins]."""
        margin = self.fft_length - self.hop
        padded = pad(samples.flatten(-2)[..., None, :], margin // 2, margin - margin // 2, True)
        return torch.fft.rfft(padded[..., 0, :].unfold(-1, self.fft_length, self.hop) * self.window)

    def istft(self, spectrum: Tensor) -> Tensor:
        """The inverse of `stft`, for a hop that divides the FFT's length."""
        pieces = torch.fft.irfft(spectrum, self.fft_length) * self.window
        weights = self.window.square().expand(pieces.shape[-2:])
        return self._overlap_add(pieces) / self._overlap_add(weights)

    def _overlap_add(self, pieces: Tensor) -> Tensor:
        parts, frames = pieces.split(self.hop, -1), pieces.shape[-2]
        total = pieces.new_zeros(*pieces.shape[:-2], frames + self.context, self.hop)
        for shift, part in enumerate(parts):
            total[..., shift : shift + frames, :] += part
        start = (self.fft_length - self.hop) // 2
        return total.flatten(-2).narrow(-1, start, frames * self.hop).unflatten(-1, (frames, -1))

    def _linear_mel(self, spectrum: Tensor) -> Tensor:
        power = spectrum.real.square() + spectrum.imag.square()
        return (power + self.power_floor).sqrt() @ self.filters.T

    def __call__(self, samples: Tensor) -> Tensor:
        """[frames, hop] to the log-mel spectrogram, [frames, bands]."""
        return self._linear_mel(self.stft(samples)).clamp(min=self.floor).log()

    def stream(self, blocks: Iterable[np.ndarray], chunk: int = CHUNK) -> Iterator[Tensor]:
        return overlapped(self, framed(blocks, self.hop), context=self.context, chunk=chunk)

    def griffin_lim(self, mel: Tensor, samples: Tensor, iterations: int) -> Tensor:
        """Fast Griffin-Lim, starting from `samples`.

        Each projection rescales mel bands, not STFT bins, so the fine structure of the starting
        signal within a band survives.
        """
        target, extrapolated = mel.exp(), samples
        for iteration in range(iterations):
            spectrum = self.stft(extrapolated)
            gain = (target / self._linear_mel(spectrum)) @ self.to_bins
            previous, samples = samples, self.istft(spectrum * gain)
            extrapolated = samples.lerp(previous, -MOMENTUM) if iteration else samples
        return samples
