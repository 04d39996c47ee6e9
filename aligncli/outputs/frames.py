"""Seconds to the frames of whichever model will use the durations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aligncli.corpus import Audio
from aligncli.errors import InputError


@dataclass(frozen=True, slots=True)
class Framing:
    sample_rate: int = 22050
    hop_length: int = 256
    center: bool = True
    drop_last: bool = False

    def count(self, audio: Audio) -> int:
        samples = resampled_length(audio, self.sample_rate)
        return samples // self.hop_length + self.center - self.drop_last

    def durations(self, audio: Audio, starts: Sequence[float], least: Sequence[int]) -> list[int]:
        """Share all the frames among items that start at these times and need `least` each.

        A frame goes to the item that holds its middle. Where that leaves an item short, the
        boundaries around it give way equally on both sides.
        """
        total, needed = self.count(audio), np.cumsum([0, *least])
        if needed[-1] > total:
            raise InputError(
                f"its {needed[-1]} phones do not fit in {total} frames: lower --hop-length"
            )
        times = np.array([*starts, audio.duration])
        exact = times * (self.sample_rate / self.hop_length) - (0 if self.center else 0.5)
        spare = np.ceil(exact - 1e-6).astype(int) - needed
        spare = (np.maximum.accumulate(spare) + np.minimum.accumulate(spare[::-1])[::-1]) // 2
        spare = np.maximum(np.minimum(spare, total - needed[-1]), 0)
        spare[times >= audio.duration], spare[0] = total - needed[-1], 0
        return np.diff(spare + needed).tolist()


def resampled_length(audio: Audio, rate: int) -> int:
    """In samples, rounded up as librosa and torchaudio do."""
    return -(-audio.length * rate // audio.rate)
