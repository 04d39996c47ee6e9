"""A stretch of a recording, read a block at a time as mono samples at any rate."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soxr

from aligncli.corpus.audio.decoder import BLOCK_SAMPLES, check_limits
from aligncli.corpus.audio.files import read_blocks, read_header
from aligncli.corpus.audio.mixing import mix
from aligncli.errors import InputError

MAX_AMPLITUDE = 1e10  # floats on the scale of 32-bit integers pass; their squares must be finite
MAX_CHANNELS = 64


@dataclass(frozen=True, slots=True)
class Audio:
    """Holds no samples of a file, and no open file. Its methods raise `InputError`."""

    source: Path | np.ndarray  # an array is [samples, channels]
    rate: int
    length: int  # samples at `rate`
    start: int = 0
    channel: int | None = None

    @classmethod
    def open(
        cls,
        path: str | Path,
        offset: float = 0.0,
        duration: float | None = None,
        channel: int | None = None,
    ) -> "Audio":
        """`duration` seconds from `offset`, or as many of them as the file has."""
        rate, channels, length = read_header(path := Path(path))
        if not length:
            raise InputError(f"{path} is empty")
        if not 0 <= offset < length / rate:
            raise InputError(
                f"a segment starts at {offset:g} s, but {path} lasts {length / rate:g} s"
            )
        if channel is not None and not 0 <= channel < channels:
            raise InputError(f"{path} has no channel {channel + 1}")
        start = round(offset * rate)
        end = (offset + (math.inf if duration is None else duration)) * rate
        if not end > start or (count := round(min(end, length)) - start) < 1:
            raise InputError(f"the segment at {offset:g} s of {path} is empty")
        return cls(path, rate, count, start, channel)

    @classmethod
    def from_samples(cls, samples: np.ndarray, rate: int) -> "Audio":
        """Floats or integers, as [samples], [samples, channels] or [channels, samples]."""
        samples = np.asarray(samples)
        if not samples.size:
            raise InputError("the audio is empty")
        shaped = samples.ndim == 1 or (samples.ndim == 2 and min(samples.shape) <= MAX_CHANNELS)
        if not shaped or samples.dtype.kind not in "fiu":
            raise InputError(f"an array of {samples.dtype} and shape {samples.shape} is not audio")
        if samples.dtype.kind != "f":
            half = 2.0 ** (8 * samples.itemsize - 1)
            samples = samples / half - (samples.dtype.kind == "u")
        samples = samples.astype(np.float32, copy=False).reshape(len(samples), -1)
        samples = samples.T if samples.shape[1] > len(samples) else samples
        try:
            check_limits(rate, len(samples))
        except InputError as error:
            raise InputError(f"cannot use the audio: {error}") from None
        return cls(samples, rate, len(samples))

    @property
    def duration(self) -> float:
        return self.length / self.rate

    def excerpt(self, start: float, end: float) -> "Audio":
        """The part between two times, in seconds from this stretch's own start."""
        first, last = round(start * self.rate), min(round(end * self.rate), self.length)
        return replace(self, start=self.start + first, length=last - first)

    def blocks(self, rate: int) -> Iterator[np.ndarray]:
        """Consecutive float32 blocks, of no fixed size, with no delay from resampling."""
        resampler = soxr.ResampleStream(self.rate, rate, 1) if rate != self.rate else None
        left = self.length
        for block in mix(self._decoded(), self.channel):
            if not -MAX_AMPLITUDE < block.min() <= block.max() < MAX_AMPLITUDE:
                name = self.source if isinstance(self.source, Path) else "the audio"
                raise InputError(f"{name} has samples that are NaN, infinite or absurdly large")
            left -= len(block)
            if resampler:
                block = resampler.resample_chunk(block, last=not left)
            if len(block):
                yield block

    def read(self, rate: int) -> np.ndarray:
        blocks = list(self.blocks(rate))
        return blocks[0] if len(blocks) == 1 else np.concatenate([np.zeros(0, "f"), *blocks])

    def _decoded(self) -> Iterator[np.ndarray]:
        if isinstance(self.source, Path):
            return read_blocks(self.source, self.start, self.length)
        samples = self.source[self.start : self.start + self.length]
        return (samples[at : at + BLOCK_SAMPLES] for at in range(0, self.length, BLOCK_SAMPLES))
