"""The vocoders, which turn a stream of mel frames into a stream of [frames, hop] samples."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Protocol

import torch
from torch import Tensor

from aligncli.vocoder.generator import Generator
from aligncli.vocoder.mel import MelTransform
from aligncli.vocoder.pitch import PitchTracker
from aligncli.vocoder.streams import CHUNK, overlapped, white_noise
from aligncli.weights import PRETRAINED


class Vocoder(Protocol):
    transform: MelTransform  # the one whose mels it inverts

    def synthesise(
        self, mels: Iterable[Tensor], chunk: int = CHUNK, threads: int = 1
    ) -> Iterator[Tensor]:
        """The result does not depend on `chunk` or `threads`, nor on how `mels` is cut up."""


class SourceFilter:
    """The bundled vocoder: a UnivNet generator shapes pulses and noise into the waveform.

    Given pulses at the right pitch, it need not learn to oscillate, so it can be small and can
    train on spectral losses alone.
    """

    transform = MelTransform()

    def __init__(self, generator: Generator) -> None:
        self.generator, self.tracker = generator, PitchTracker(self.transform)

    @classmethod
    def load(cls) -> "SourceFilter":
        return cls(Generator.load(PRETRAINED / "vocoder.safetensors"))

    def render(self, mel: Tensor, noise: Tensor, excitation: Tensor) -> Tensor:
        """All are [batch, frames, ...]."""
        # The excitation's own mel shows the generator where the harmonics are. The constants bring
        # both mels to about zero mean and unit variance.
        features = torch.cat([(mel + 6) / 2, self.transform(excitation) + 0.5], -1)
        return self.generator(features, noise, excitation)

    def synthesise(
        self, mels: Iterable[Tensor], chunk: int = CHUNK, threads: int = 1
    ) -> Iterator[Tensor]:
        config = self.generator.config
        mels, for_pitch = tee(mels)
        return overlapped(
            lambda *parts: self.render(*(part[None] for part in parts))[0],
            mels,
            white_noise(config.noise_channels),
            self.tracker.stream(for_pitch, chunk),
            context=config.context + self.transform.context,
            chunk=chunk,
            threads=threads,
        )


class GriffinLim:
    """Fast Griffin-Lim from white noise. It has no weights."""

    transform = MelTransform()
    iterations = 32  # librosa's default

    def synthesise(
        self, mels: Iterable[Tensor], chunk: int = CHUNK, threads: int = 1
    ) -> Iterator[Tensor]:
        return overlapped(
            lambda mel, noise: self.transform.griffin_lim(mel, noise, self.iterations),
            mels,
            white_noise(self.transform.hop),
            context=self.iterations * self.transform.context,
            chunk=chunk,
            threads=threads,
        )
