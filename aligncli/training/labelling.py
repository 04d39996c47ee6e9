"""A model labels its own examples, for the next lesson to learn from."""

from collections.abc import Sequence

import numpy as np
import torch

from aligncli.acoustic.inventory import PAUSE
from aligncli.matching.graph import SILENCE, Variants
from aligncli.matching.matcher import Match, Matcher
from aligncli.training.examples import Labels
from aligncli.training.landmarks import landmarks

LEAST_TRUSTED = 0.2  # a word's confidence: low, since hard words teach the most
LEAST_SHARE = 0.5  # of an example's words that must be trusted


def match_one(matcher: Matcher, mels: torch.Tensor, words: Sequence[Variants]) -> Match:
    heard, spans = matcher.model.hear([mels.to(matcher.model.device)])
    return matcher.match(heard, spans, [words])[0]


def own_labels(match: Match) -> Labels:
    believed = match.judged[match.confidences > LEAST_TRUSTED]
    trusted = (match.owners == SILENCE) | np.isin(match.owners, believed)
    placed = (
        trusted[:-1] & trusted[1:] & ((match.phones[:-1] != PAUSE) | (match.phones[1:] != PAUSE))
    )
    return Labels(match.owners, match.phones, match.edges, trusted, placed)


def landmark_labels(match: Match, mels: torch.Tensor) -> Labels:
    return own_labels(match._replace(edges=landmarks(mels.numpy(), match.edges, match.phones)))


def belongs(labels: Labels, words: Sequence[Variants]) -> bool:
    """Whether enough of the transcript was heard for the example to be of use."""
    heard = np.unique(labels.words[labels.trusted & (labels.words >= 0)])
    return len(heard) >= LEAST_SHARE * sum(map(bool, words))
