"""The ways to turn a stream of mel frames into a stream of [frames, hop] samples."""

from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import Protocol

from torch import Tensor

from aligncli.vocoder import weights
from aligncli.vocoder.generator import Generator, GeneratorConfig
from aligncli.vocoder.mel import Mel
from aligncli.vocoder.pitch import Pitch
from aligncli.vocoder.streams import CHUNK, noise, overlapped


class Vocoder(Protocol):
    mel: Mel

    def speak(
        self, mels: Iterable[Tensor], chunk: int = CHUNK, threads: int = 1
    ) -> Iterator[Tensor]:
        """The result does not depend on `chunk` or `threads`, nor on how `mels` is cut up."""


class SourceFilter:
    """The bundled vocoder: pulses and noise, corrected by the generator, then given the mel.

    Since the filter sets the level and the envelope, a very small generator is enough.
    """

    mel = Mel()
    rounds = 16

    def __init__(self, generator: Generator) -> None:
        self.generator, self.pitch = generator, Pitch(self.mel)

    @classmethod
    def load(cls, path: Path = weights.PRETRAINED / "vocoder.safetensors") -> "SourceFilter":
        return cls(weights.load(path, lambda config: Generator(GeneratorConfig(**config))))

    @staticmethod
    def features(mel: Tensor) -> Tensor:
        return (mel + 6) / 2

    def render(self, mel: Tensor, features: Tensor, seed: Tensor, source: Tensor) -> Tensor:
        """All are [batch, frames, ...]; `features` have been through the generator's front."""
        correction = self.generator.after_front(features, seed, source)
        excitation = source[..., 0] + 8 * correction  # pulses peak near 8
        return self.mel.impose(mel, self.mel.disperse(mel, excitation), self.rounds)

    def speak(
        self, mels: Iterable[Tensor], chunk: int = CHUNK, threads: int = 1
    ) -> Iterator[Tensor]:
        config, front = self.generator.config, self.generator.front
        mels, for_front, for_pitch = tee(mels, 3)
        features = map(self.features, for_front)
        return overlapped(
            lambda *parts: self.render(*(part[None] for part in parts))[0],
            mels,
            front.stream(features, chunk) if front else features,
            noise(config.noise_channels),
            self.pitch.stream(for_pitch, chunk),
            context=config.context + (1 + self.rounds) * self.mel.context,
            chunk=chunk,
            threads=threads,
        )


class GriffinLim:
    """Fast Griffin-Lim from noise. It has no weights."""

    mel = Mel()
    rounds = 32

    def speak(
        self, mels: Iterable[Tensor], chunk: int = CHUNK, threads: int = 1
    ) -> Iterator[Tensor]:
        return overlapped(
            lambda mel, start: self.mel.impose(mel, start, self.rounds),
            mels,
            noise(self.mel.hop),
            context=self.rounds * self.mel.context,
            chunk=chunk,
            threads=threads,
        )
