"""Convolutions over [time, channels], written as matrix products.

On a CPU that is faster than `nn.Conv1d`, which prepares a new kernel for every new length.
"""

import torch
from torch import nn


class Conv(nn.Linear):
    """Keeps the length, as if padded with zeros."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> None:
        super().__init__(inputs * kernel, outputs)
        self.dilation, self.reach = dilation, kernel // 2 * dilation

    def forward(self, x: torch.Tensor, onto: torch.Tensor | None = None) -> torch.Tensor:
        """Each tap's product is added in place, as copying the input costs a fifth of the time."""
        taps = self.weight.T.split(x.shape[1])
        middle = len(taps) // 2
        start = self.bias.expand(len(x), -1).clone() if onto is None else onto + self.bias
        out = start.addmm_(x, taps[middle])
        for tap in range(1, middle + 1):
            shift = tap * self.dilation
            out[shift:].addmm_(x[:-shift], taps[middle - tap])
            out[:-shift].addmm_(x[shift:], taps[middle + tap])
        return out


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.norm, self.conv = nn.LayerNorm(width), Conv(width, width, 3, dilation)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.conv(self.norm(x).relu_(), onto=x)


class Context(nn.Module):
    """Adds what a wider, deeper stack hears at a lower frame rate, where it costs less."""

    def __init__(self, channels: int, width: int, stride: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.stride = stride
        self.stack = nn.Sequential(
            nn.Linear(channels * stride, width),
            *(Residual(width, dilation) for dilation in dilations),
            nn.LayerNorm(width),
            nn.ReLU(inplace=True),
            nn.Linear(width, channels * stride),
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.stack(x.view(len(x) // self.stride, -1)).view(x.shape)


def reach(module: nn.Module) -> int:
    """How many steps to either side can change a stack's output."""
    if isinstance(module, Context):
        return (reach(module.stack) + 1) * module.stride - 1
    if isinstance(module, Conv):
        return module.reach
    return sum(reach(child) for child in module.children())
