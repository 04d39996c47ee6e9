"""A recording, read a block at a time as mono samples at any rate."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from aligncli.errors import InputError

MAX_HOURS = 24
BLOCK_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Audio:
    source: Path | np.ndarray
    rate: int
    length: int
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
        try:
            with soundfile.SoundFile(path) as file:
                rate, frames = file.samplerate, file.frames
        except soundfile.LibsndfileError as error:
            raise InputError(f"cannot read {path}: {error.error_string}") from None
        start = round(offset * rate)
        end = frames if duration is None else min(frames, round((offset + duration) * rate))
        if end <= start:
            raise InputError("the audio is empty")
        if end - start > MAX_HOURS * 3600 * rate:
            raise InputError(f"the audio is longer than the limit of {MAX_HOURS} hours")
        return cls(Path(path), rate, end - start, start, channel)

    @classmethod
    def from_samples(cls, samples: np.ndarray, rate: int) -> "Audio":
        return cls(np.asarray(samples, np.float32).reshape(len(samples), -1), rate, len(samples))

    @property
    def duration(self) -> float:
        return self.length / self.rate

    def blocks(self, rate: int) -> Iterator[np.ndarray]:
        resampler = soxr.ResampleStream(self.rate, rate, 1) if rate != self.rate else None
        size = BLOCK_SECONDS * self.rate
        for at in range(0, self.length, size):
            count = min(size, self.length - at)
            if isinstance(self.source, Path):
                block = soundfile.read(self.source, count, self.start + at, None, "float32", True)[
                    0
                ]
            else:
                block = self.source[at : at + count]
            mono = block[:, 0].copy() if block.shape[1] == 1 else block.mean(axis=1)
            yield resampler.resample_chunk(mono, at + size >= self.length) if resampler else mono

    def read(self, rate: int) -> np.ndarray:
        return np.concatenate(list(self.blocks(rate)))
