"""The search finds each boundary to a frame or two. The refiner places it between frames."""

import torch
from torch import nn

from aligncli.acoustic.layers import Conv, Residual
from aligncli.acoustic.mels import BANDS, STEPS_PER_FRAME

WIDTH = 40
REACH = 6  # frames that a boundary can move, either way
PLACES = 2 * REACH * STEPS_PER_FRAME


class Refiner(nn.Module):
    """Every step gets features. The sounds on each side of a boundary say which to look for."""

    def __init__(self, sounds: int, query_width: int) -> None:
        super().__init__()
        self.from_mels = Conv(BANDS, WIDTH)
        self.from_queries = nn.Linear(query_width, WIDTH * STEPS_PER_FRAME)
        self.trunk = nn.Sequential(*(Residual(WIDTH, dilation) for dilation in (1, 2, 1)))
        self.before, self.after = (nn.Parameter(torch.randn(sounds, 96) * 0.3) for _ in range(2))
        self.pair = nn.Sequential(nn.GELU(), nn.Linear(96, WIDTH + PLACES))

    def features(self, mels: torch.Tensor, queries: torch.Tensor) -> torch.Tensor:
        """[frames, STEPS_PER_FRAME * WIDTH]"""
        steps = self.from_mels(mels).add_(self.from_queries(queries).view(-1, WIDTH))
        return self.trunk(steps).view(len(queries), -1)

    def logits(
        self, features: torch.Tensor, frames: torch.Tensor, sounds: torch.Tensor
    ) -> torch.Tensor:
        """[boundaries, PLACES] for the steps around `frames`; `sounds` is [boundaries, 2]."""
        around = frames[:, None] + torch.arange(-REACH, REACH, device=frames.device)
        near = features.index_select(0, around.clamp(0, len(features) - 1).flatten())
        pair = self.pair(self.before[sounds[:, 0]] + self.after[sounds[:, 1]])
        key, preference = pair.split([WIDTH, PLACES], 1)
        return (near.view(-1, PLACES, WIDTH) * key[:, None]).sum(2) * WIDTH**-0.5 + preference


def shifts(device: torch.device) -> torch.Tensor:
    """[PLACES]: how many frames from the search's boundary the middle of each place lies."""
    return (torch.arange(PLACES, device=device) + 0.5) / STEPS_PER_FRAME - REACH


def median_shift(logits: torch.Tensor, room: torch.Tensor) -> torch.Tensor:
    """The shift with the least expected error, given the frames of `room` [boundaries, 2]."""
    places = shifts(logits.device)
    outside = (places < -room[:, :1]) | (places > room[:, 1:])
    chances = logits.masked_fill(outside, -torch.inf).softmax(1)
    below_half = (0.5 - chances.cumsum(1) + chances) / (chances + 1e-9)
    return below_half.clamp(0, 1).sum(1) / STEPS_PER_FRAME - REACH
