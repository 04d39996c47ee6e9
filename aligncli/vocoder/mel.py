"""Between samples and log-mel frames. Frame k is centred on row k of [frames, hop] samples."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from aligncli.filterbank import filterbank
from aligncli.vocoder.layers import pad
from aligncli.vocoder.streams import CHUNK, framed, overlapped

MOMENTUM = 0.9


@dataclass(frozen=True)
class Mel:
    """Slaney's filters on STFT magnitudes. Methods take any leading batch dimensions."""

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
        return filterbank(self.rate, self.fft_length, self.bands, self.low, high, unit_area=True)

    @cached_property
    def spread(self) -> Tensor:
        """[bands, bins]: interpolates a value per band to a value per bin."""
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

    def spectrum(self, samples: Tensor) -> Tensor:
        """[frames, hop] to complex [frames, bins]."""
        margin = self.fft_length - self.hop
        padded = pad(samples.flatten(-2)[..., None, :], margin // 2, margin - margin // 2, True)
        return torch.fft.rfft(padded[..., 0, :].unfold(-1, self.fft_length, self.hop) * self.window)

    def samples(self, spectrum: Tensor) -> Tensor:
        """The inverse of `spectrum`, for a hop that divides the FFT's length."""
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

    def levels(self, spectrum: Tensor) -> Tensor:
        power = spectrum.real.square() + spectrum.imag.square()
        return (power + self.power_floor).sqrt() @ self.filters.T

    def __call__(self, samples: Tensor) -> Tensor:
        """[frames, hop] to [frames, bands]."""
        return self.levels(self.spectrum(samples)).clamp(min=self.floor).log()

    def stream(self, blocks: Iterable[np.ndarray], chunk: int = CHUNK) -> Iterator[Tensor]:
        return overlapped(self, framed(blocks, self.hop), context=self.context, chunk=chunk)

    def disperse(self, mel: Tensor, samples: Tensor) -> Tensor:
        """Give `samples` the minimum phase of the mel's envelope, as a vocal tract would.

        Pulses then ring after they strike, not before, and peak no higher than real speech.
        """
        envelope = mel @ self.spread + mel.mean(-1, keepdim=True) * (1 - self.spread.sum(0))
        cepstrum = torch.fft.irfft(envelope)[..., : self.rate // 570]  # shorter than any period
        phase = 2 * torch.fft.rfft(cepstrum, self.fft_length).imag
        return self.samples(self.spectrum(samples) * torch.polar(torch.ones_like(phase), phase))

    def impose(self, mel: Tensor, samples: Tensor, rounds: int) -> Tensor:
        """Filter `samples` until they have this mel, keeping their phases and fine structure.

        Each round is one of Griffin and Lim's projections, made on bands instead of bins.
        """
        target, pushed = mel.exp(), samples
        for done in range(rounds):
            spectrum = self.spectrum(pushed)
            gain = (target / self.levels(spectrum)) @ self.spread
            previous, samples = samples, self.samples(spectrum * gain)
            pushed = samples.lerp(previous, -MOMENTUM) if done else samples
        return samples
