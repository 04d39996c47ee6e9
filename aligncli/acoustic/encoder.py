"""The AlignmentEncoder: frames become queries, phones become keys, and near means likely."""

import math
from dataclasses import dataclass
from typing import Literal

import torch
from torch import nn
from torch.nn.functional import normalize

from aligncli.acoustic.features import SUBFRAMES, mean_spectrum
from aligncli.acoustic.inventory import STATES, Group, Inventory, Units
from aligncli.acoustic.layers import Context, Conv, Residual, receptive_field

Distance = Literal["l2", "cosine"]
DISTANCES: tuple[Distance, ...] = ("l2", "cosine")
STRIDE = 4  # frames in one row of the context stack; inputs come in multiples of it


@dataclass(frozen=True)
class EncoderConfig:
    """Layers are (kernel, outputs), with the activation between them."""

    embedding: int
    key_layers: tuple[tuple[int, int], ...]
    query_layers: tuple[tuple[int, int], ...]
    leak: float = 0.0  # the activation's slope below zero
    context_width: int = 0  # a context stack, and residual layers, follow the first query layer
    context_dilations: tuple[int, ...] = ()
    speaker: bool = False


PRESETS = {
    "residual": EncoderConfig(
        embedding=64,
        key_layers=((1, 64),),
        query_layers=((3, 64), (1, 64)),
        context_width=192,
        context_dilations=(1, 2, 4, 1, 2, 1),
    ),
    "nemo": EncoderConfig(128, ((3, 256), (1, 80)), ((3, 160), (1, 80), (1, 80))),
    "delightful": EncoderConfig(128, ((3, 128), (3, 80)), ((7, 80),) * 3, leak=0.3),
}


class AlignmentEncoder(nn.Module):
    """One set of queries and keys serves both distances, each with a temperature of its own."""

    def __init__(self, config: EncoderConfig, bands: int, inventory: Inventory) -> None:
        super().__init__()
        *key_layers, (kernel, self.width) = config.key_layers
        self.key_stack = _stack(
            config.embedding, (*key_layers, (kernel, self.width * STATES)), config
        )
        self.query_stack = _stack(bands * SUBFRAMES, config.query_layers, config)
        if config.context_width:
            channels = config.query_layers[0][1]
            context = Context(channels, config.context_width, STRIDE, config.context_dilations)
            for layer in (nn.LayerNorm(channels), Residual(channels), Residual(channels), context):
                self.query_stack.insert(1, layer)
        self.speaker = nn.Linear(bands, bands) if config.speaker else None

        # A phone's embedding is its base phone's plus a difference, so that a rare stress or tone
        # borrows from the common ones. The extra row stands for an unknown neighbour.
        bases = len(inventory.base_labels)
        self.bases: torch.Tensor
        self.register_buffer("bases", torch.tensor([*inventory.bases, bases]), persistent=False)
        self.base_embedding = nn.Parameter(torch.randn(bases + 1, config.embedding) * 0.5)
        self.phone_embedding = nn.Parameter(torch.zeros(len(inventory) + 1, config.embedding))
        self.log_temperatures = nn.Parameter(torch.tensor([math.log(0.3), math.log(15)]))
        self.radius = receptive_field(self.key_stack)

    def units(self, group: Group) -> Units:
        return Units(group, self.radius)

    def keys(self, units: Units) -> torch.Tensor:
        """[units * STATES, width]"""
        windows = torch.tensor(list(units.numbers), device=self.bases.device)
        embedded = self.base_embedding[self.bases[windows]] + self.phone_embedding[windows]
        middles = self.key_stack(embedded.flatten(0, 1))[self.radius :: windows.shape[1]]
        return middles.reshape(-1, self.width)

    def condition(self, mels: torch.Tensor) -> torch.Tensor:
        """Shift one utterance's mels by its speaker vector, which comes from those mels alone."""
        return mels if self.speaker is None else mels - self.speaker(mean_spectrum(mels))

    def queries(self, mels: torch.Tensor) -> torch.Tensor:
        """Conditioned mels [subframes, bands] to [frames, width]."""
        return self.query_stack(mels.reshape(len(mels) // SUBFRAMES, -1))

    def temperature(self, distance: Distance) -> torch.Tensor:
        return self.log_temperatures[DISTANCES.index(distance)].exp()

    def scores(self, queries: torch.Tensor, keys: torch.Tensor, distance: Distance) -> torch.Tensor:
        """[frames, keys]: minus the temperature times squared L2, or times one minus the cosine.

        Two more columns bring the norms into the one matrix product, which saves passes over it.
        """
        scale = self.temperature(distance)
        if distance == "cosine":  # which is half of the squared L2 between unit vectors
            queries, keys, scale = normalize(queries), normalize(keys), scale / 2
        ones = queries.new_ones(1, 1)
        own, theirs = (x.square().sum(1, keepdim=True) for x in (queries, keys))
        queries = torch.cat([queries, own, ones.expand_as(own)], 1)
        return queries @ (torch.cat([2 * keys, -ones.expand_as(theirs), -theirs], 1) * scale).T


def _stack(
    inputs: int, layers: tuple[tuple[int, int], ...], config: EncoderConfig
) -> nn.Sequential:
    modules: list[nn.Module] = []
    for kernel, outputs in layers:
        modules += [Conv(inputs, outputs, kernel), nn.LeakyReLU(config.leak, inplace=True)]
        inputs = outputs
    return nn.Sequential(*modules[:-1])
