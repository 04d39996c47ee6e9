"""The vocoders, which turn a stream of mel frames into a stream of [frames, hop] samples."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Protocol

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
    """The bundled vocoder: a pulse and noise excitation, a UnivNet's residual, then Griffin-Lim.

    Since Griffin-Lim sets the level and the envelope, a very small generator is enough.
    """

    transform = MelTransform()
    iterations = 16  # half of plain Griffin-Lim's, since the excitation has a plausible phase

    def __init__(self, generator: Generator) -> None:
        self.generator, self.tracker = generator, PitchTracker(self.transform)

    @classmethod
    def load(cls) -> "SourceFilter":
        return cls(Generator.load(PRETRAINED / "vocoder.safetensors"))

    @staticmethod
    def normalise(mel: Tensor) -> Tensor:
        """To about zero mean and unit variance, as the generator takes it."""
        return (mel + 6) / 2

    def render(self, mel: Tensor, features: Tensor, noise: Tensor, excitation: Tensor) -> Tensor:
        """All are [batch, frames, ...]; `features` have been through the generator's front."""
        residual = self.generator.after_front(features, noise, excitation)
        samples = excitation[..., 0] + 8 * residual  # pulses peak near 8, and a tanh at 1
        samples = self.transform.minimum_phase(mel, samples)
        return self.transform.griffin_lim(mel, samples, self.iterations)

    def synthesise(
        self, mels: Iterable[Tensor], chunk: int = CHUNK, threads: int = 1
    ) -> Iterator[Tensor]:
        config, front = self.generator.config, self.generator.front
        mels, for_front, for_pitch = tee(mels, 3)
        features = map(self.normalise, for_front)
        return overlapped(
            lambda *parts: self.render(*(part[None] for part in parts))[0],
            mels,
            front.stream(features, chunk) if front else features,
            white_noise(config.noise_channels),
            self.tracker.stream(for_pitch, chunk),
            context=config.context + (1 + self.iterations) * self.transform.context,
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
