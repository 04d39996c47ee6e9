"""The flat start's first emission scores, from what is true of any language."""

from collections.abc import Iterable

import numpy as np
import torch

from aligncli.acoustic.features import SUBFRAMES
from aligncli.acoustic.inventory import PAUSE, Group
from aligncli.matching.words import WordModel
from aligncli.training.cache import MAX_EXAMPLE

VOWEL_BANDS = slice(2, 26)  # about 250 to 2,700 Hz, which hold the first two formants


def first_guess(mels: torch.Tensor, vowels: torch.Tensor) -> torch.Tensor:
    """Scores [frames, phones]: pauses are quiet, and vowels are loud."""
    frames = mels.unflatten(0, (-1, SUBFRAMES))
    scores, loudness = torch.zeros(len(frames), len(vowels)), frames.mean((1, 2))
    quiet = 0.75 * loudness.quantile(0.1) + 0.25 * loudness.quantile(0.9)
    scores[:, PAUSE] = (4 * (quiet - loudness)).clamp(-2, 1)
    # A sentence's two ends hold its phones near their places. A longer stretch needs syllables.
    if len(frames) > MAX_EXAMPLE:
        voice = frames[:, :, VOWEL_BANDS].mean((1, 2))
        low, high = voice.quantile(torch.tensor([0.05, 0.9]))
        level = (voice - low) / (high - low + 1e-6)
        scores = (6 * (level[:, None] - 0.68)).tanh() * vowels
        scores[:, PAUSE] = 1 + (8 * (0.25 - level)).clamp(-3, 0.5)
    return scores


def find_vowels(group: Group, text: Iterable[WordModel]) -> torch.Tensor:
    """[group's phones]: 1 for what seems a vowel and -1 for a consonant, by the text alone.

    The two tend to alternate, which the lowest eigenvector of who follows whom brings out, and
    most words begin with a consonant.
    """
    bases = group.base_columns[group.phones]
    words = [group.base_columns[list(x)] for word in text for x in word.variants[:1]]
    neighbours = np.full((bases.max() + 1,) * 2, 1e-3)
    for word in words:
        np.add.at(neighbours, (word[:-1], word[1:]), 1)
    neighbours += neighbours.T
    counts = neighbours.sum(1)
    sides = np.sign(np.linalg.eigh(neighbours / np.sqrt(np.outer(counts, counts) + 25))[1][:, 0])
    consonants = 1 if sum(sides[word[0]] for word in words) > 0 else -1
    return torch.from_numpy(-consonants * sides[bases]).float()
