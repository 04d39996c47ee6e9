"""Convolutions over [time, channels], written as matrix products.

On a CPU that is faster than `nn.Conv1d`, which prepares a new kernel for every new length.
"""

import torch
from torch import nn


class Conv(nn.Linear):
    """Keeps the length, padding with zeros. Leading dimensions are a batch."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> None:
        super().__init__(inputs * kernel, outputs)
        self.dilation, self.reach = dilation, kernel // 2 * dilation

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if self.reach:
            length, padded = x.shape[-2], nn.functional.pad(x, (0, 0, self.reach, self.reach))
            shifts = range(0, 2 * self.reach + 1, self.dilation)
            x = torch.cat([padded[..., shift : shift + length, :] for shift in shifts], -1)
        return super().forward(x)


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.norm, self.conv = nn.LayerNorm(width), Conv(width, width, 3, dilation)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.conv(self.norm(x).relu())


class Context(nn.Module):
    """Adds what a wider, deeper stack hears at a lower frame rate, where it costs less."""

    def __init__(self, channels: int, width: int, stride: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.stride = stride
        self.stack = nn.Sequential(
            nn.Linear(channels * stride, width),
            *(Residual(width, dilation) for dilation in dilations),
            nn.LayerNorm(width),
            nn.ReLU(),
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
