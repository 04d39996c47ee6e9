"""Convolutions over [time, channels], the layout in which CPUs are fastest at them."""

import torch
from torch import nn


class Conv(nn.Linear):
    """Keeps the length, as if padded with zeros. The weight stays a matrix, as Muon needs."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> None:
        super().__init__(inputs * kernel, outputs)
        self.dilation, self.reach = dilation, kernel // 2 * dilation

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if not self.reach:
            return super().forward(x)
        # As pictures one row high, because only those are read channels last without a copy.
        kernels = self.weight.view(self.out_features, 1, -1, x.shape[1]).permute(0, 3, 1, 2)
        row = x[None, None].permute(0, 3, 1, 2)
        out = torch.conv2d(row, kernels, self.bias, 1, (0, self.reach), (1, self.dilation))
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
    """Adds what a wider, deeper stack hears at a lower frame rate, where it costs less."""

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
        return x + self.stack(x.view(len(x) // self.stride, -1)).view(x.shape)


def reach(module: nn.Module) -> int:
    """How many steps to either side can change a stack's output."""
    if isinstance(module, Context):
        return (reach(module.stack) + 1) * module.stride - 1
    if isinstance(module, Conv):
        return module.reach
    return sum(reach(child) for child in module.children())
