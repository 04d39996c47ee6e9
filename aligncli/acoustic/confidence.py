"""The confidence model: from how a word fits its frames to the probability that it is right."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from aligncli.acoustic.inventory import STATES

FEATURES = 57


class SegmentFits(NamedTuple):
    """For each phone, pause and filler of a path. The first three are means over its frames."""

    deficit: np.ndarray  # how far its keys score below each frame's best key
    nll: np.ndarray  # the negative log posterior of its base phone
    pause_nll: np.ndarray  # that of a pause, which is high where someone is speaking
    frames: np.ndarray
    usual_frames: np.ndarray  # by the duration model
    start_margin: np.ndarray  # how much less the path would score with that edge far away
    end_margin: np.ndarray


class Places(NamedTuple):
    """Where some words lie among the segments."""

    phones: np.ndarray  # the segments of them all
    firsts: np.ndarray  # [words] where each begins in `phones`
    beside: np.ndarray  # [2, words] the segments before and after it, or -1 past its utterance
    pauses: np.ndarray  # [2, words] frames, or 0 where the text gives a reason to stop
    utterances: np.ndarray  # [words] ascending


def word_features(fits: SegmentFits, places: Places, english: bool) -> np.ndarray:
    """[words, FEATURES]. New ones go last, because a model reads as many as it learned from."""
    features = np.r_[_summary(fits, places, english), _details(fits, places)]
    return np.log1p(features.T.clip(0), dtype=np.float32)


def _summary(fits: SegmentFits, places: Places, english: bool) -> np.ndarray:
    """Of each word as a whole, and of its utterance."""
    phones, firsts, _, pauses, utterances = places

    def total(values: np.ndarray) -> np.ndarray:
        """For each word, the sum over its utterance."""
        return np.bincount(utterances, values)[utterances]

    deficit, nll, pause_nll, frames = (column[phones] for column in fits[:4])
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
    return np.stack(features)


def _details(fits: SegmentFits, places: Places) -> np.ndarray:
    """Of each word's first, last and worst phones, and of the segments beside it.

    A word that nobody said has to take its frames from those, and leaves them short.
    """
    frames = fits.frames.clip(max=100)  # a longer pause says no more
    margins = fits.start_margin / 20, fits.end_margin / 20
    table = np.stack([*fits[:3], frames / 3, 2 * frames / fits.usual_frames, *margins])
    own, firsts = table[:, places.phones], places.firsts
    # A mean that leans to the worst, since a choice among near equals would make confidence jump.
    weights = np.exp(fits.nll[places.phones])
    worst = np.add.reduceat(own * weights, firsts, axis=1) / np.add.reduceat(weights, firsts)
    beside = [table[:, side] * (side >= 0) for side in places.beside]
    return np.concatenate([own[:, firsts], own[:, np.append(firsts[1:], 0) - 1], worst, *beside])


class ConfidenceModel(nn.Module):
    """Features to log odds: a fixed line in the word's mean NLL, plus a learned correction."""

    def __init__(self, features: int, *hidden: int) -> None:
        super().__init__()
        self.features, layers = features, list[nn.Module]()
        for widths in pairwise([features, *hidden]):
            layers += nn.Linear(*widths), nn.GELU()
        # The last is bounded, so that the line decides for a word unlike any that it learned from.
        self.correction = nn.Sequential(*layers[:-1], nn.Tanh(), nn.Linear(hidden[-1], 1, False))
        nn.init.zeros_(self._output)

    @property
    def is_calibrated(self) -> bool:
        return bool(self._output.any())

    @property
    def _output(self) -> torch.Tensor:
        return self.correction[-1].get_parameter("weight")

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        # Training relies on the line before calibration: it gives even odds at an NLL of 4.
        return 8 - 5 * features[:, 3] + self.correction(features[:, : self.features] - 1)[:, 0]
