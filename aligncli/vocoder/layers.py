"""Streamable layers, after EnCodec: each pads and trims for itself, so that no sample is lost.

Signals are [batch, channels, time].
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm, weight_norm

from aligncli.vocoder.streams import overlapped

Norm = Literal["none", "weight", "spectral", "group"]


@dataclass(frozen=True)
class Style:
    """The padding and normalisation that all the convolutions of one network share."""

    causal: bool = False
    norm: Norm = "none"

    def sides(self, total: int) -> tuple[int, int]:
        """How much of some padding goes before the signal, and how much after."""
        return (total, 0) if self.causal else (total - total // 2, total // 2)

    def normalise(self, layer: nn.Module, channels: int) -> nn.Module:
        """Reparametrise the layer's weight, or return a module to apply to its output."""
        if self.norm == "weight":
            weight_norm(layer)
        elif self.norm == "spectral":
            spectral_norm(layer)
        return StepNorm(1, channels) if self.norm == "group" else nn.Identity()


class StepNorm(nn.GroupNorm):
    """Group normalisation of each step alone: statistics over time could not be streamed."""

    def forward(self, input: Tensor) -> Tensor:
        steps = input.mT
        return super().forward(steps.flatten(0, 1)).reshape(steps.shape).mT


def pad(x: Tensor, before: int, after: int, reflect: bool = False) -> Tensor:
    """Pad with a reflection if asked and the signal is long enough for one, else with zeros."""
    reflect = reflect and x.shape[-1] > max(before, after)
    return F.pad(x, (before, after), "reflect" if reflect else "constant")


class Conv(nn.Conv1d):
    """A padded convolution: n steps in, ceil(n / stride) out."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        size: int,
        style: Style,
        *,
        stride: int = 1,
        dilation: int = 1,
        reflect: bool = False,
    ) -> None:
        super().__init__(inputs, outputs, size, stride, dilation=dilation)
        self.sides = style.sides((size - 1) * dilation + 1 - stride)
        self.reflect = reflect and not style.causal  # a reflection of the start looks ahead
        self.norm = style.normalise(self, outputs)

    def forward(self, input: Tensor) -> Tensor:
        before, after = self.sides
        after += -input.shape[-1] % self.stride[0]
        return self.norm(super().forward(pad(input, before, after, self.reflect)))


class Upsample(nn.ConvTranspose1d):
    """A trimmed transposed convolution: n steps in, n * stride out."""

    def __init__(self, inputs: int, outputs: int, stride: int, style: Style) -> None:
        super().__init__(inputs, outputs, 2 * stride, stride)
        self.skip = 0 if style.causal else style.sides(stride)[0]
        self.norm = style.normalise(self, outputs)

    def forward(self, input: Tensor, output_size: list[int] | None = None) -> Tensor:
        length = input.shape[-1] * self.stride[0]
        return self.norm(super().forward(input).narrow(-1, self.skip, length))


class Residual(nn.Sequential):
    """Its layers, with a skip connection."""

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


class Front(nn.Module):
    """A conditioning network over [(batch,) frames, channels]: residual blocks, then an LSTM."""

    def __init__(self, channels: int, dilations: tuple[int, ...], style: Style) -> None:
        super().__init__()
        self.context = 2 * sum(dilations)
        self.blocks = nn.Sequential()
        for dilation in dilations:
            wide = Conv(channels, channels // 2, 3, style, dilation=dilation)
            narrow = Conv(channels // 2, channels, 1, style)
            self.blocks.append(Residual(nn.ELU(), wide, nn.ELU(), narrow))
        self.lstm = nn.LSTM(channels, channels, batch_first=True)

    def forward(self, frames: Tensor) -> Tensor:
        x = self.blocks(frames.mT).mT
        return x + self.lstm(x)[0]

    def stream(self, frames: Iterable[Tensor], chunk: int) -> Iterator[Tensor]:
        """The same as `forward`: the convolutions overlap and the LSTM carries its state."""
        state = None
        for x in overlapped(
            lambda x: self.blocks(x.T[None])[0].T, frames, context=self.context, chunk=chunk
        ):
            remembered, state = self.lstm(x, state)
            yield x + remembered
