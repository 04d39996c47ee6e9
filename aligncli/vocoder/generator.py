"""UnivNet's generator (Jang et al., 2021), built on the streamable layers."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from math import ceil, prod
from operator import mul

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from aligncli.vocoder.layers import Conv, Front, Norm, Residual, Style, Upsample, pad
from aligncli.vocoder.network import Network


@dataclass(frozen=True)
class GeneratorConfig:
    """The defaults are the published UnivNet-c32."""

    mels: int = 100
    noise_channels: int = 64
    channels: int = 32
    strides: tuple[int, ...] = (8, 8, 4)
    kernel_sizes: tuple[int, ...] = (3, 3, 3)
    dilations: tuple[tuple[int, ...], ...] = ((1, 3, 9, 27),) * 3
    predictor_channels: int = 64
    predictor_blocks: int = 3
    predictor_kernel_size: int = 3
    slope: float = 0.2
    causal: bool = False
    norm: Norm = "none"
    front: tuple[int, ...] = ()  # the dilations of a `Front` before the generator; empty: none
    fold: int = 1  # samples that each step of the last block makes; more is faster
    sources: int = 0  # excitation signals, at the output's rate, that the last block also takes

    @property
    def style(self) -> Style:
        return Style(self.causal, self.norm)

    @property
    def hop(self) -> int:
        return prod(self.strides) * self.fold

    @property
    def context(self) -> int:
        """A bound on the receptive field, in frames to each side, not counting the front."""
        steps = accumulate(self.strides, mul)
        blocks = zip(steps, self.kernel_sizes, self.dilations, strict=True)
        layers = sum(2 + (size - 1) * (sum(ds) + len(ds)) / step for step, size, ds in blocks)
        predictor = 4 + (self.predictor_kernel_size - 1) * (2 * self.predictor_blocks + 1)
        return ceil(max(6, predictor) + layers + 12 / prod(self.strides))


class KernelPredictor(nn.Module):
    """From each mel frame, a kernel and a bias for every layer of one block."""

    def __init__(self, config: GeneratorConfig, layers: int, kernel_size: int) -> None:
        super().__init__()
        width, size, style = config.predictor_channels, config.predictor_kernel_size, config.style
        self.shape = (layers, config.channels, 2 * config.channels, kernel_size)
        self.activation = act = nn.LeakyReLU(config.slope)
        self.first = Conv(config.mels, width, 5, style)
        self.blocks = nn.Sequential()
        for _ in range(config.predictor_blocks):
            one, two = (Conv(width, width, size, style) for _ in range(2))
            self.blocks.append(Residual(one, act, two, act))
        self.kernels = Conv(width, prod(self.shape), size, style)
        self.biases = Conv(width, layers * 2 * config.channels, size, style)

    def forward(self, mel: Tensor) -> Iterable[tuple[Tensor, Tensor]]:
        """Per layer: [batch, inputs, outputs, taps, frames] and [batch, outputs, frames]."""
        x = self.blocks(self.activation(self.first(mel)))
        kernels = self.kernels(x).unflatten(1, self.shape)
        biases = self.biases(x).unflatten(1, (self.shape[0], -1))
        return zip(kernels.unbind(1), biases.unbind(1), strict=True)


def location_variable_convolution(x: Tensor, kernel: Tensor, bias: Tensor, style: Style) -> Tensor:
    """Convolve the stretch of `x` under each frame with that frame's own kernel."""
    taps, frames = kernel.shape[-2:]
    hop = x.shape[-1] // frames
    patches = pad(x, *style.sides(taps - 1)).unfold(2, hop + taps - 1, hop).unfold(3, hop, 1)
    return (torch.einsum("biokf,bifks->bofs", kernel, patches) + bias[..., None]).flatten(2)


class Block(nn.Module):
    """Upsamples, then adds one gated location-variable convolution per dilation."""

    def __init__(
        self, config: GeneratorConfig, stride: int, kernel_size: int, dilations: tuple[int, ...]
    ) -> None:
        super().__init__()
        width, self.style = config.channels, config.style
        self.activation = nn.LeakyReLU(config.slope)
        self.upsample = Upsample(width, width, stride, self.style)
        self.predictor = KernelPredictor(config, len(dilations), kernel_size)
        self.layers = nn.ModuleList(
            Conv(width, width, kernel_size, self.style, dilation=dilation) for dilation in dilations
        )

    def forward(self, x: Tensor, mel: Tensor, source: Tensor | float = 0.0) -> Tensor:
        x = self.upsample(self.activation(x)) + source
        for layer, (kernel, bias) in zip(self.layers, self.predictor(mel), strict=True):
            y = self.activation(layer(self.activation(x)))
            gate, value = location_variable_convolution(y, kernel, bias, self.style).chunk(2, 1)
            x = x + gate.sigmoid() * value.tanh()
        return x


class Generator(Network):
    """Upsamples noise to a waveform, with kernels that are predicted from the mel."""

    config_type = GeneratorConfig

    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__()
        self.config, width, fold, style = config, config.channels, config.fold, config.style
        self.front = Front(config.mels, config.front, style) if config.front else None
        self.first = Conv(config.noise_channels, width, 7, style, reflect=True)
        shapes = zip(config.strides, config.kernel_sizes, config.dilations, strict=True)
        self.blocks = nn.ModuleList(Block(config, *shape) for shape in shapes)
        if config.sources:
            self.source = Conv(config.sources, width, 5 * fold, style, stride=fold)
        # Normalising the samples of one step would wipe out the waveform.
        plain = Style(config.causal) if config.norm == "group" else style
        self.last = Conv(width, fold, 7, plain, reflect=True)

    def forward(self, mel: Tensor, noise: Tensor, source: Tensor | None = None) -> Tensor:
        """[batch, frames, mels | noise channels | (hop, sources)] to [batch, frames, hop]."""
        return self.after_front(self.front(mel) if self.front else mel, noise, source)

    def after_front(self, features: Tensor, noise: Tensor, source: Tensor | None = None) -> Tensor:
        """The convolutional part, which has no state and so can run on overlapping chunks."""
        *early, final = self.blocks
        x = self.first(noise.mT)
        for block in early:
            x = block(x, features.mT)
        x = final(x, features.mT, 0.0 if source is None else self.source(source.flatten(1, 2).mT))
        x = self.last(F.leaky_relu(x, self.config.slope)).tanh()
        return x.mT.reshape(len(x), -1, self.config.hop)
