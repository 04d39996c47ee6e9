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


def landmark_labels(match: Match, mels: torch.Tensor) -> Labels:
    """The model's own segments, moved to their landmarks, with a pause in any room at the ends."""
    edges = np.r_[0, landmarks(mels.numpy(), match.edges, match.phones), match.edges[-1]]
    words, phones = np.r_[SILENCE, match.owners, SILENCE], np.r_[PAUSE, match.phones, PAUSE]
    kept = slice(int(edges[1] < 1), len(words) - int(edges[-1] - edges[-2] < 1))
    words, phones = words[kept], phones[kept]
    edges = np.r_[0, edges[1:][kept][:-1], edges[-1]]

    trusted = (words == SILENCE) | np.isin(words, match.judged[match.confidences > LEAST_TRUSTED])
    placed = trusted[:-1] & trusted[1:] & ((phones[:-1] != PAUSE) | (phones[1:] != PAUSE))
    return Labels(words, phones, edges, trusted, placed)


def belongs(labels: Labels, words: Sequence[Variants]) -> bool:
    """Whether enough of the transcript was heard for the example to be of use."""
    heard = np.unique(labels.words[labels.trusted & (labels.words >= 0)])
    return len(heard) >= LEAST_SHARE * sum(map(bool, words))
