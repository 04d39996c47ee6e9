"""UnivNet's generator (Jang et al., 2021), built on the streamable layers.

With the default config it is the published network. The bundled vocoder turns on three options
that let it be small and quick: `fold`, `depthwise` and `excited`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from math import ceil, prod
from operator import mul

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from aligncli.vocoder.layers import Conv, Padding, Residual, Upsample, pad
from aligncli.vocoder.network import Network

EXCITATION_TAPS, OUTPUT_TAPS = 9, 7  # of the convolutions into and out of the last block


@dataclass(frozen=True)
class GeneratorConfig:
    """The defaults are the published UnivNet-c32."""

    mels: int = 100  # conditioning features in each frame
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
    fold: int = 1  # samples that each step of the last block makes; more is faster
    depthwise: bool = False  # a predicted kernel filters one channel, so there can be many more
    excited: bool = False  # the last block also takes an excitation signal, at the output's rate

    @property
    def padding(self) -> Padding:
        return Padding(self.causal)

    @property
    def hop(self) -> int:
        return prod(self.strides) * self.fold

    @property
    def context(self) -> int:
        """A bound on the receptive field, in frames to each side."""
        steps = accumulate(self.strides, mul)
        blocks = zip(steps, self.kernel_sizes, self.dilations, strict=True)
        layers = sum(2 + (size - 1) * (sum(ds) + len(ds)) / step for step, size, ds in blocks)
        predictor = 4 + (self.predictor_kernel_size - 1) * (2 * self.predictor_blocks + 1)
        ends = (EXCITATION_TAPS + OUTPUT_TAPS - 2) / prod(self.strides)
        return ceil(max(6, predictor) + layers + ends)


class KernelPredictor(nn.Module):
    """From each mel frame, a kernel and a bias for every layer of one block."""

    def __init__(self, config: GeneratorConfig, layers: int, kernel_size: int) -> None:
        super().__init__()
        width, size, padding = (
            config.predictor_channels,
            config.predictor_kernel_size,
            config.padding,
        )
        inputs = 1 if config.depthwise else config.channels
        self.shape = (layers, inputs, 2 * config.channels, kernel_size)
        self.activation = act = nn.LeakyReLU(config.slope)
        self.first = Conv(config.mels, width, 5, padding)
        self.blocks = nn.Sequential()
        for _ in range(config.predictor_blocks):
            one, two = (Conv(width, width, size, padding) for _ in range(2))
            self.blocks.append(Residual(one, act, two, act))
        self.kernels = Conv(width, prod(self.shape), size, padding)
        self.biases = Conv(width, layers * 2 * config.channels, size, padding)

    def forward(self, mel: Tensor) -> Iterable[tuple[Tensor, Tensor]]:
        """Per layer: [batch, inputs, outputs, taps, frames] and [batch, outputs, frames]."""
        x = self.blocks(self.activation(self.first(mel)))
        kernels = self.kernels(x).unflatten(1, self.shape)
        biases = self.biases(x).unflatten(1, (self.shape[0], -1))
        return zip(kernels.unbind(1), biases.unbind(1), strict=True)


def location_variable_convolution(
    x: Tensor, kernel: Tensor, bias: Tensor, padding: Padding
) -> Tensor:
    """Convolve the stretch of `x` under each frame with that frame's own kernel.

    A kernel with one input is depthwise: outputs c and channels + c are made from channel c.
    """
    _, inputs, _, taps, frames = kernel.shape
    hop = x.shape[-1] // frames
    patches = pad(x, *padding.sides(taps - 1)).unfold(2, hop + taps - 1, hop)
    if inputs > 1:
        y = torch.einsum("biokf,bifks->bofs", kernel, patches.unfold(3, hop, 1))
        return (y + bias[..., None]).flatten(2)
    # [batch, 2, channels, steps, frames]: with the long axis last, these products vectorise.
    patches, y = patches.mT.contiguous()[:, None], bias.unflatten(1, (2, -1, 1))
    for tap, weight in enumerate(kernel[:, 0].unflatten(1, (2, -1, 1)).unbind(-2)):
        y = y.addcmul(weight, patches[..., tap : tap + hop, :])
    return y.flatten(1, 2).mT.flatten(2)


class Block(nn.Module):
    """Upsamples, then adds one gated location-variable convolution per dilation."""

    def __init__(
        self, config: GeneratorConfig, stride: int, kernel_size: int, dilations: tuple[int, ...]
    ) -> None:
        super().__init__()
        width, self.padding = config.channels, config.padding
        self.activation = nn.LeakyReLU(config.slope)
        self.upsample = Upsample(width, width, stride, self.padding)
        self.predictor = KernelPredictor(config, len(dilations), kernel_size)
        self.layers = nn.ModuleList(
            Conv(width, width, kernel_size, self.padding, dilation=dilation)
            for dilation in dilations
        )

    def forward(self, x: Tensor, mel: Tensor, excitation: Tensor | None = None) -> Tensor:
        """An excitation joins the first layer's input.

        The result is then only the sum of the gated outputs, as WaveNet's skip connections give.
        No noise gets past the gates, so they alone set the level, from silence upwards.
        """
        x = self.upsample(self.activation(x))
        gated: list[Tensor] = []
        for layer, (kernel, bias) in zip(self.layers, self.predictor(mel), strict=True):
            y = self.activation(layer(self.activation(x)))
            if excitation is not None and not gated:
                y = y + excitation
            gate, value = location_variable_convolution(y, kernel, bias, self.padding).chunk(2, 1)
            gated.append(gate.sigmoid() * value.tanh())
            x = x + gated[-1]
        return x if excitation is None else sum(gated[1:], gated[0])


class Generator(Network):
    """Upsamples noise to a waveform, with kernels that are predicted from the mel."""

    config_type = GeneratorConfig

    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__()
        self.config, width, fold, padding = config, config.channels, config.fold, config.padding
        self.first = Conv(config.noise_channels, width, 7, padding, reflect=True)
        shapes = zip(config.strides, config.kernel_sizes, config.dilations, strict=True)
        self.blocks = nn.ModuleList(Block(config, *shape) for shape in shapes)
        if config.excited:
            self.analysis = Conv(fold, width, EXCITATION_TAPS, padding)
        self.last = Conv(width, fold, OUTPUT_TAPS, padding, reflect=not config.excited)

    def forward(self, mel: Tensor, noise: Tensor, excitation: Tensor | None = None) -> Tensor:
        """[batch, frames, mels | noise channels | hop] to [batch, frames, hop]."""
        *early, final = self.blocks
        x = self.first(noise.mT)
        for block in early:
            x = block(x, mel.mT)
        if excitation is None:
            x = F.leaky_relu(final(x, mel.mT), self.config.slope)
        else:  # each channel is a band of the waveform, which an activation would distort
            x = final(x, mel.mT, self.analysis(excitation.reshape(len(x), -1, self.config.fold).mT))
        return self.last(x).tanh().mT.reshape(len(x), -1, self.config.hop)
