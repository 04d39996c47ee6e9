"""Audio becomes mels a block at a time, so that no recording is ever held whole."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.mels import (
    FRAME_RATE,
    FRAME_SAMPLES,
    STEPS_PER_FRAME,
    audible,
    log_mels,
    mel_power,
)

BLOCK = 20 * FRAME_RATE  # frames that share one level and one speaker vector
LONGEST_BLOCK = 2 * BLOCK  # the last one takes what is left, so a sentence is never split


class Block(NamedTuple):
    samples: np.ndarray
    own: slice  # its frames, less the margins that it shares with its neighbours

    def mels(self, device: torch.device | None = None) -> tuple[torch.Tensor, np.ndarray]:
        """Its log mels, margins included, and the decibels of each of its own frames."""
        power = mel_power(torch.from_numpy(self.samples).to(device))
        frames = audible(power).view(-1, STEPS_PER_FRAME)[self.own]
        return log_mels(power), frames.sum(1).add_(1e-12).log10_().mul_(10).cpu().numpy()


def blocks(chunks: Iterable[np.ndarray], margin: int) -> Iterator[Block]:
    """Regroup chunks of samples, with `margin` frames of context wherever there is any."""
    held, lead = np.zeros(0, np.float32), 0
    for chunk in chunks:
        held = np.concatenate([held, chunk])
        while len(held) > (lead + LONGEST_BLOCK) * FRAME_SAMPLES:
            yield Block(held[: (lead + BLOCK + margin) * FRAME_SAMPLES], slice(lead, lead + BLOCK))
            held, lead = held[(lead + BLOCK - margin) * FRAME_SAMPLES :], margin
    if len(held):
        yield Block(held, slice(lead, None))
