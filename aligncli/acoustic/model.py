"""An aligner model: the networks, with every setting that their results depend on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import nn

from aligncli.acoustic.confidence import FEATURES, ConfidenceModel
from aligncli.acoustic.costs import SearchCosts
from aligncli.acoustic.durations import DurationModel
from aligncli.acoustic.encoder import AlignmentEncoder, Distance, EncoderConfig
from aligncli.acoustic.features import SUBFRAMES, FeatureConfig, FeatureExtractor
from aligncli.acoustic.inventory import Inventory
from aligncli.acoustic.layers import receptive_field
from aligncli.acoustic.packing import Span, frame_spans, pack
from aligncli.acoustic.precision import mixed_precision
from aligncli.acoustic.refiner import Refiner, RefinerConfig
from aligncli.text import Pronunciation, Spelling


@dataclass(frozen=True)
class ModelConfig:
    """The defaults are for new models. A model file states every field."""

    encoder: EncoderConfig
    phones: Sequence[str]
    spelling: Spelling
    distance: Distance = "l2"
    dictionary: Mapping[str, tuple[Pronunciation, ...]] = field(default_factory=dict)
    base_phones: Sequence[str] = ()  # of each phone; by default, without its stress and tone
    features: FeatureConfig = FeatureConfig()
    refiner: RefinerConfig = RefinerConfig()
    costs: SearchCosts = SearchCosts()
    confidence: Sequence[int] = FEATURES, 48, 32  # the widths of its input and its hidden layers
    mixed_precision: bool = True  # whether its networks may run in bfloat16
    language: str = "en"  # of a transcript that names none
    languages: Sequence[str] = ()  # that it was trained on, where its corpus named them
    origin: str = ""  # a hash of the command, base model and corpus path that made it


class Model(nn.Module):
    def __init__(self, config: ModelConfig, filterbank: torch.Tensor | None = None) -> None:
        super().__init__()
        # Once glibc has seen a block this large freed, it keeps smaller ones for reuse. Until then
        # it maps each tensor's pages afresh, which can take as long as the arithmetic.
        np.empty(31 * 2**20, np.uint8)
        self.config = config
        self.inventory = Inventory(config.phones, config.base_phones, config.spelling == "ipa")
        bands, bases = config.features.bands, len(self.inventory.base_labels)
        self.features = FeatureExtractor(config.features, filterbank)
        self.encoder = AlignmentEncoder(config.encoder, bands, self.inventory)
        self.refiner = Refiner(config.refiner, bands, bases, self.encoder.width)
        self.durations = DurationModel(len(self.inventory))
        self.confidence = ConfidenceModel(*config.confidence)
        self.receptive_field = (  # frames to either side
            receptive_field(self.encoder.query_stack)
            + receptive_field(self.refiner) // SUBFRAMES
            + 1
        )

    @property
    def device(self) -> torch.device:
        return self.encoder.bases.device

    def pack(self, mels: Sequence[torch.Tensor]) -> tuple[torch.Tensor, list[Span]]:
        """Utterances as one speaker-conditioned sequence, and the frames that each has in it."""
        spans, frames = frame_spans([len(m) // SUBFRAMES for m in mels], self.receptive_field)
        conditioned = [self.encoder.condition(m.to(self.device)) for m in mels]
        return pack(conditioned, spans, frames), spans

    def encode(self, mels: Sequence[torch.Tensor]) -> tuple[torch.Tensor, list[Span]]:
        """[frames, queries and refiner features] for a batch, and each utterance's rows."""
        packed, spans = self.pack(mels)
        with mixed_precision(self.device, self.config.mixed_precision):
            queries = self.encoder.queries(packed)
            encoded = torch.cat([queries, self.refiner.features(packed, queries)], 1)
        return encoded.float(), spans

    def encode_one(self, mels: torch.Tensor) -> torch.Tensor:
        encoded, (span,) = self.encode([mels])
        return encoded[slice(*span)]

    def split(self, encoded: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The encoder's queries and the refiner's features."""
        return encoded[:, : self.encoder.width], encoded[:, self.encoder.width :]
