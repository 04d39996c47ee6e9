"""From how well a word's frames fit it to the probability that it is the word that was said."""

import numpy as np
import torch
from torch import nn

from aligncli.acoustic.inventory import STATES

CLUES = 10


def word_clues(
    frames: np.ndarray, gaps: np.ndarray, surprises: np.ndarray, firsts: np.ndarray
) -> np.ndarray:
    """[words, CLUES] from figures for each phone of an utterance; words begin at `firsts`.

    A gap is how far a phone's keys score below the inventory's best, and a surprise is minus the
    log probability of its sound; both are means over its frames.
    """
    totals = [np.ones_like(gaps), frames, gaps * frames, surprises * frames, surprises]
    sums = np.add.reduceat(np.stack([*totals, frames <= STATES]), firsts, axis=1)
    phones, length, gap, surprise, phone_surprise, squeezed = sums
    # Accent and noise make every word fit worse, which is no sign against any one of them.
    usual = (np.sort(surprise / length)[(len(firsts) - 1) // 2] * len(firsts) + 1) / (
        len(firsts) + 1
    )
    clues = [
        phones,
        length / phones,
        gap / length,
        surprise / length,
        phone_surprise / phones,
        squeezed / phones,
        np.maximum.reduceat(surprises, firsts),
        np.maximum.reduceat(surprises * frames, firsts),
        np.add.reduceat(np.exp(-surprises), firsts) / phones,
        np.full(len(firsts), usual),
    ]
    return np.log1p(np.stack(clues, 1).clip(0), dtype=np.float32)


class Judge(nn.Module):
    """Clues to log odds. Until it is calibrated, it distrusts words that surprise it."""

    def __init__(self) -> None:
        super().__init__()
        self.correction = nn.Sequential(nn.Linear(CLUES, 16), nn.Tanh(), nn.Linear(16, 1, False))
        nn.init.zeros_(self.correction.get_parameter("2.weight"))

    def forward(self, clues: torch.Tensor) -> torch.Tensor:
        return 8 - 5 * clues[:, 3] + self.correction(clues - 1)[:, 0]
