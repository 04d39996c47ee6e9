"""The confidence model: from how a word fits its frames to the probability that it is right."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from aligncli.acoustic.inventory import STATES

FEATURES = 22


class PhoneFits(NamedTuple):
    """For each phone of some words. All but `frames` are means over its frames."""

    frames: np.ndarray
    deficit: np.ndarray  # how far its keys score below each frame's best key
    nll: np.ndarray  # the negative log posterior of its base phone
    pause_nll: np.ndarray  # that of a pause, which is high where someone is speaking


def word_features(
    phones: PhoneFits, firsts: np.ndarray, pauses: np.ndarray, utterances: np.ndarray, english: bool
) -> np.ndarray:
    """[words, FEATURES] for a batch. Words begin at the phones `firsts`.

    `pauses` [2, words] are the frames before and after each, or 0 where the text gives a reason to
    stop. `utterances` [words] ascend. New features go last, because a model reads as many as it
    learned from.
    """

    def total(values: np.ndarray) -> np.ndarray:
        """For each word, the sum over its utterance."""
        return np.bincount(utterances, values)[utterances]

    frames, deficit, nll, pause_nll = phones
    columns = [
        *(np.ones_like(nll), frames, frames <= STATES, nll, np.exp(-nll), np.exp(-pause_nll)),
        *(deficit * frames, nll * frames, pause_nll * frames),
    ]
    sums = np.add.reduceat(np.stack(columns), firsts, axis=1)
    count, length, squeezed, phone_nll, posterior, silent = sums[:6]
    word_deficit, word_nll, speaking = sums[6:] / length
    peaks = np.maximum.reduceat(np.stack([nll, nll * frames, frames]), firsts, axis=1)
    words = np.bincount(utterances)[utterances]
    # Accent and noise make every word fit worse, which is no sign against any one of them.
    middle = np.searchsorted(utterances, utterances) + (words - 1) // 2
    usual_nll = (word_nll[np.lexsort((word_nll, utterances))[middle]] * words + 1) / (words + 1)
    neighbours, adjacent = np.zeros((2, len(firsts))), utterances[1:] == utterances[:-1]
    neighbours[0, 1:], neighbours[1, :-1] = word_nll[:-1] * adjacent, word_nll[1:] * adjacent
    features = [
        *(count, length / count, word_deficit, word_nll, phone_nll / count, squeezed / count),
        *(peaks[0], peaks[1], posterior / count, usual_nll),
        # Whether anyone is speaking, here and throughout.
        *(speaking, silent / count * 5, total(speaking) / words),
        # Whether its duration and its place are likely.
        *(peaks[2] / 10, *pauses / 20),
        # A wrong neighbour spoils its fit too, and a word alone has none to vouch for it.
        *(neighbours.max(0), 4 / words),
        # Fast speech squeezes right words too.
        *(total(length) / total(count), word_deficit * length / 10, total(word_deficit) / words),
        # English's pronunciations are nearer the truth than most, and its phones have fewer rivals.
        np.full(len(firsts), english),
    ]
    return np.log1p(np.stack(features, 1).clip(0), dtype=np.float32)


class ConfidenceModel(nn.Module):
    """Features to log odds: a fixed line in the word's mean NLL, plus a learned correction."""

    def __init__(self, features: int, hidden: int) -> None:
        super().__init__()
        self.features = features
        self.correction = nn.Sequential(
            nn.Linear(features, hidden), nn.Tanh(), nn.Linear(hidden, 1, False)
        )
        nn.init.zeros_(self.correction.get_parameter("2.weight"))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        # Training relies on the line before calibration: it gives even odds at an NLL of 4.
        return 8 - 5 * features[:, 3] + self.correction(features[:, : self.features] - 1)[:, 0]
