"""Everything that is learned about a language's sounds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import nn

from aligncli.acoustic.encoder import AlignmentEncoder, Distance, EncoderConfig
from aligncli.acoustic.inventory import STATES, Inventory
from aligncli.acoustic.judge import Judge
from aligncli.acoustic.layers import reach
from aligncli.acoustic.mels import STEPS_PER_FRAME
from aligncli.acoustic.packing import Span, frame_spans, pack
from aligncli.acoustic.refiner import Refiner
from aligncli.errors import SetupError
from aligncli.text import Pronunciation, Spelling


@dataclass(frozen=True)
class ModelConfig:
    encoder: EncoderConfig
    phones: Sequence[str]
    spelling: Spelling
    distance: Distance = "l2"
    dictionary: Mapping[str, tuple[Pronunciation, ...]] = field(default_factory=dict)


class Model(nn.Module):
    membership: torch.Tensor

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        # Once glibc has seen a block this large freed, it keeps smaller ones for reuse. Until then
        # it maps each tensor's pages afresh, which can take as long as the arithmetic.
        np.empty(31 * 2**20, np.uint8)
        self.config, self.inventory = config, Inventory(config.phones)
        self.encoder = AlignmentEncoder(config.encoder, self.inventory)
        self.refiner = Refiner(len(self.inventory.sound_labels), self.encoder.width)
        self.judge = Judge()
        self.reach = reach(self.encoder.query_stack) + reach(self.refiner) // STEPS_PER_FRAME + 1
        members = nn.functional.one_hot(self.encoder.sounds[:-1].repeat_interleave(STATES))
        self.register_buffer("membership", members / members.sum(0), persistent=False)

    @property
    def device(self) -> torch.device:
        return self.membership.device

    def pack(self, mels: Sequence[torch.Tensor]) -> tuple[torch.Tensor, list[Span]]:
        """Utterances as one conditioned sequence, and the frames that each has in it."""
        spans, frames = frame_spans([len(m) // STEPS_PER_FRAME for m in mels], self.reach)
        return pack([self.encoder.condition(m) for m in mels], spans, frames), spans

    def hear(self, mels: Sequence[torch.Tensor]) -> tuple[torch.Tensor, list[Span]]:
        """A row for each frame, which `split` takes apart, and each utterance's rows."""
        packed, spans = self.pack(mels)
        queries = self.encoder.queries(packed)
        return torch.cat([queries, self.refiner.features(packed, queries)], 1), spans

    def hear_one(self, mels: torch.Tensor) -> torch.Tensor:
        """One utterance's own rows."""
        heard, (span,) = self.hear([mels])
        return heard[slice(*span)]

    def split(self, heard: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The encoder's queries and the refiner's features."""
        return heard[:, : self.encoder.width], heard[:, self.encoder.width :]


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    elif name not in ("cpu", "cuda"):
        raise SetupError(f"the device must be auto, cpu or cuda, not {name!r}")
    elif name == "cuda" and not torch.cuda.is_available():
        raise SetupError("torch finds no CUDA device")
    return torch.device(name)
