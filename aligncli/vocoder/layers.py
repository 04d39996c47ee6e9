"""Streamable layers, after EnCodec: each pads and trims for itself, so that no sample is lost.

Signals are [batch, channels, time].
"""

from dataclasses import dataclass

import torch.nn.functional as F
from torch import Tensor, nn


@dataclass(frozen=True)
class Padding:
    """Centred, or all before the signal so that no output depends on later input."""

    causal: bool = False

    def sides(self, total: int) -> tuple[int, int]:
        """How much of some padding goes before the signal, and how much after."""
        return (total, 0) if self.causal else (total - total // 2, total // 2)


def pad(x: Tensor, before: int, after: int, reflect: bool = False) -> Tensor:
    """Pad with a reflection if asked and the signal is long enough for one, else with zeros."""
    reflect = reflect and x.shape[-1] > max(before, after)
    return F.pad(x, (before, after), "reflect" if reflect else "constant")


class Conv(nn.Conv1d):
    """A padded convolution: as many steps out as in."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        size: int,
        padding: Padding,
        *,
        dilation: int = 1,
        reflect: bool = False,
    ) -> None:
        super().__init__(inputs, outputs, size, dilation=dilation)
        self.sides = padding.sides((size - 1) * dilation)
        self.reflect = reflect and not padding.causal  # a reflection of the start looks ahead

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(pad(input, *self.sides, self.reflect))


class Upsample(nn.ConvTranspose1d):
    """A trimmed transposed convolution: n steps in, n * stride out."""

    def __init__(self, inputs: int, outputs: int, stride: int, padding: Padding) -> None:
        super().__init__(inputs, outputs, 2 * stride, stride)
        self.skip = 0 if padding.causal else padding.sides(stride)[0]

    def forward(self, input: Tensor, output_size: list[int] | None = None) -> Tensor:
        length = input.shape[-1] * self.stride[0]
        return super().forward(input).narrow(-1, self.skip, length)


class Residual(nn.Sequential):
    """Its layers, with a skip connection."""

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)
