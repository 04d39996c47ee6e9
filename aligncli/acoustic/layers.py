"""Convolutions over [time, channels], the layout in which CPUs are fastest at them."""

import torch
from torch import nn


class Conv(nn.Linear):
    """A 1-D convolution with "same" padding. The weight stays a matrix, as Muon needs."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> None:
        super().__init__(inputs * kernel, outputs)
        self.dilation, self.padding = dilation, kernel // 2 * dilation

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if not self.padding:
            return super().forward(x)
        # As a 2-D convolution of height 1: torch's 1-D one would copy to channels first.
        kernels = self.weight.view(self.out_features, 1, -1, x.shape[1]).permute(0, 3, 1, 2)
        row = x[None, None].permute(0, 3, 1, 2)
        out = torch.conv2d(row, kernels, self.bias, 1, (0, self.padding), (1, self.dilation))
        return out[0, :, 0].T


class Residual(nn.Module):
    """Only a deep stack needs `normalised`, which takes as long as a narrow convolution."""

    def __init__(self, width: int, dilation: int = 1, normalised: bool = False) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width) if normalised else nn.Identity()
        self.conv = Conv(width, width, 3, dilation)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.conv(self.norm(x).relu()).add_(x)


class Context(nn.Module):
    """A residual branch at a lower frame rate, where a wide, deep stack costs less."""

    def __init__(self, channels: int, width: int, stride: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.stride = stride
        self.stack = nn.Sequential(
            nn.Linear(channels * stride, width),
            *(Residual(width, dilation, normalised=True) for dilation in dilations),
            nn.LayerNorm(width),
            nn.ReLU(inplace=True),
            nn.Linear(width, channels * stride),
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.stack(x.reshape(len(x) // self.stride, -1)).reshape(x.shape)


def receptive_field(module: nn.Module) -> int:
    """How many input rows to either side can change a row of the output."""
    if isinstance(module, Context):
        return (receptive_field(module.stack) + 1) * module.stride - 1
    if isinstance(module, Conv):
        return module.padding
    return sum(receptive_field(child) for child in module.children())
