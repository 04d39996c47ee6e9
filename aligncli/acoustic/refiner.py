"""The boundary refiner. The search finds a boundary to a frame or two; this finds it between."""

from dataclasses import dataclass

import torch
from torch import nn

from aligncli.acoustic.features import SUBFRAMES
from aligncli.acoustic.layers import Conv, Residual


@dataclass(frozen=True)
class RefinerConfig:
    width: int = 40
    dilations: tuple[int, ...] = (1, 2, 1)
    pair_width: int = 96  # of the embedding of the two phones that meet at a boundary
    max_shift: int = 6  # frames that a boundary can move, either way


class Refiner(nn.Module):
    """Classifies which subframe near a boundary holds it, given the base phones on each side."""

    shifts: torch.Tensor  # [candidates] frames from the search's boundary to each one's middle

    def __init__(self, config: RefinerConfig, bands: int, bases: int, query_width: int) -> None:
        super().__init__()
        self.width, self.max_shift = config.width, config.max_shift
        candidates = 2 * config.max_shift * SUBFRAMES
        self.from_mels = Conv(bands, self.width)
        self.from_queries = nn.Linear(query_width, self.width * SUBFRAMES)
        self.trunk = nn.Sequential(*(Residual(self.width, d) for d in config.dilations))
        self.before, self.after = (
            nn.Parameter(torch.randn(bases, config.pair_width) * 0.3) for _ in range(2)
        )
        self.pair = nn.Sequential(nn.GELU(), nn.Linear(config.pair_width, self.width + candidates))
        shifts = (torch.arange(candidates) + 0.5) / SUBFRAMES - config.max_shift
        self.register_buffer("shifts", shifts, persistent=False)

    def features(self, mels: torch.Tensor, queries: torch.Tensor) -> torch.Tensor:
        """[frames, SUBFRAMES * width]"""
        subframes = self.from_mels(mels).add_(self.from_queries(queries).reshape(-1, self.width))
        return self.trunk(subframes).reshape(len(queries), -1)

    def logits(
        self, features: torch.Tensor, frames: torch.Tensor, bases: torch.Tensor
    ) -> torch.Tensor:
        """[boundaries, candidates] around `frames`, between the base phones [boundaries, 2]."""
        offsets = torch.arange(-self.max_shift, self.max_shift, device=frames.device)
        around = (frames[:, None] + offsets).clamp(0, len(features) - 1)
        near = features.index_select(0, around.flatten()).reshape(-1, len(self.shifts), self.width)
        pair = self.pair(self.before[bases[:, 0]] + self.after[bases[:, 1]])
        key, bias = pair.split([self.width, len(self.shifts)], 1)
        return (near * key[:, None]).sum(2) * self.width**-0.5 + bias

    def median_shift(self, logits: torch.Tensor, room: torch.Tensor) -> torch.Tensor:
        """The shift with the least expected error, within the frames of `room` [boundaries, 2]."""
        outside = (self.shifts < -room[:, :1]) | (self.shifts > room[:, 1:])
        posteriors = logits.masked_fill(outside, -torch.inf).softmax(1)
        below_half = (0.5 - posteriors.cumsum(1) + posteriors) / (posteriors + 1e-9)
        return below_half.clamp(0, 1).sum(1) / SUBFRAMES - self.max_shift
