"""Plants faults in training examples, for the confidence model to learn what they look like."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.features import FRAME_RATE, SUBFRAMES
from aligncli.acoustic.inventory import Inventory
from aligncli.matching.graph import SHORT_WORD
from aligncli.matching.words import WordModel, min_frames
from aligncli.training.augment import Augmenter
from aligncli.training.cache import Labels
from aligncli.training.sampling import Rng
from aligncli.training.tempo import slur

PLANTED = -1  # the source of a word that nobody said

# Confidence is a probability for corpora that are about this bad.
WRONG_WORDS = 0.03  # of the words; the rest are shares of the utterances
FOREIGN, MISREAD = 0.025, 0.015  # with every word wrong, or every third phone
ADDED, DROPPED = 0.2, 0.1  # one short word
SPEECHLESS = 0.2  # one to three words, for a take in which nobody speaks
STRAY = 0.08  # a word at each end that was never said, with background for it to stray into
# What is no fault, and must not pass for one.
DEGRADED, SLURRED, CITATION_ONLY, EXCERPT = 0.45, 0.3, 0.2, 0.1


class Trial(NamedTuple):
    mels: torch.Tensor
    labels: Labels  # of what was really said
    words: list[WordModel]
    sources: list[int]  # each word's index in the labels, or PLANTED
    exact: bool = False  # whether to force every word, as `--exact` does


class Planter:
    """Its wrong words come from the corpus's own."""

    def __init__(
        self, inventory: Inventory, augmenter: Augmenter, words: Sequence[WordModel]
    ) -> None:
        self.bases, self.augmenter = inventory.bases, augmenter
        self.words = [WordModel(word.variants, False, False) for word in words if word.variants]
        self.short = [x for x in self.words if len(x.variants[0]) <= SHORT_WORD] or self.words
        self.by_length = defaultdict(list)
        for variants in sorted({word.variants for word in self.words}):
            self.by_length[len(variants[0])].append(variants)

    def plant(self, mels: torch.Tensor, labels: Labels, said: list[WordModel], rng: Rng) -> Trial:
        kind, exact = rng.random(), rng.random() < 0.5
        if kind < SPEECHLESS:
            mels = self.augmenter.speechless(int(rng.integers(FRAME_RATE, 4 * FRAME_RATE)), rng)
            words = [WordModel(_any(self.words, rng).variants) for _ in range(rng.integers(1, 4))]
            return Trial(mels, labels, words, [PLANTED] * len(words), exact)
        if rng.random() < SLURRED:
            mels, labels = slur(mels, labels, rng)
        mels, labels = self.augmenter.retimed(mels, labels, rng)
        words, sources = self._misspelt(said, rng)
        if kind < SPEECHLESS + STRAY:
            margins = int(rng.integers(50, 400)), int(rng.integers(50, 400))
            first, last = _any(self.words, rng), _any(self.words, rng)
            words[0] = words[0]._replace(starts_phrase=False)
            words[-1] = words[-1]._replace(ends_phrase=False)
            return Trial(
                self.augmenter.degrade(mels, rng, margins),
                replace(labels, edges=labels.edges + margins[0]),
                [first._replace(starts_phrase=True), *words, last._replace(ends_phrase=True)],
                [PLANTED, *sources, PLANTED],
                exact,
            )
        change = self.augmenter.degrade if rng.random() < DEGRADED else self.augmenter.revoice
        # Left to itself, the search would skip a text that is mostly wrong, and judge none of it.
        is_forced = exact and sources.count(PLANTED) > len(sources) / 2
        trial = Trial(change(mels, rng), labels, words, sources, is_forced)
        return _excerpt(trial, rng) if rng.random() < EXCERPT else self._miscounted(trial, rng)

    def _misspelt(self, said: list[WordModel], rng: Rng) -> tuple[list[WordModel], list[int]]:
        kind = rng.random()
        share = 1 if kind < FOREIGN + MISREAD else WRONG_WORDS
        change = self._misread if kind < MISREAD else self._other
        words = [change(w, rng) if w.variants and rng.random() < share else w for w in said]
        sources = [at if word is said[at] else PLANTED for at, word in enumerate(words)]
        if rng.random() < CITATION_ONLY:  # as a TTS front end's tokens are
            words = [word._replace(variants=word.variants[:1]) for word in words]
        return words, sources

    def _other(self, word: WordModel, rng: Rng) -> WordModel:
        """Of about the same length, and no homophone."""
        length = len(word.variants[0])
        others = self.by_length.get(length + int(rng.integers(-1, 2))) or self.by_length[length]
        return self._unless_alike(word, word._replace(variants=others[rng.integers(len(others))]))

    def _misread(self, word: WordModel, rng: Rng) -> WordModel:
        phones = list(word.variants[0])
        for at in range(int(rng.integers(3)), len(phones), 3):
            phones[at] = int(rng.choice(_any(self.words, rng).variants[0]))
        return self._unless_alike(word, word._replace(variants=(tuple(phones),)))

    def _unless_alike(self, word: WordModel, other: WordModel) -> WordModel:
        return word if self._pronunciations(word) & self._pronunciations(other) else other

    def _pronunciations(self, word: WordModel) -> set[tuple[int, ...]]:
        return {tuple(self.bases[phone] for phone in variant) for variant in word.variants}

    def _miscounted(self, trial: Trial, rng: Rng) -> Trial:
        words, sources, kind = trial.words, trial.sources, rng.random()
        short = [
            at for at, x in enumerate(words) if x.variants and len(x.variants[0]) <= SHORT_WORD
        ]
        if kind < ADDED:
            at = int(rng.integers(len(words) + 1))
            words.insert(at, _any(self.short, rng))
            sources.insert(at, PLANTED)
        elif kind < ADDED + DROPPED and short and len(words) > 1:
            at = int(rng.choice(short))
            del words[at], sources[at]
        return trial


def _any(words: Sequence[WordModel], rng: Rng) -> WordModel:
    return words[int(rng.integers(len(words)))]


def _excerpt(trial: Trial, rng: Rng) -> Trial:
    """A word or two with no margin, as in a list of words or a short answer."""
    mels, labels, words, sources, _ = trial
    indices = labels.word_indices
    if indices.max() < 0:
        return trial
    first = int(rng.choice(indices[indices >= 0]))
    kept = slice(first, first + int(rng.integers(1, 3)))
    inside = np.flatnonzero((indices >= kept.start) & (indices < kept.stop))
    start, end = int(labels.edges[inside[0]]), int(np.ceil(labels.edges[inside[-1] + 1]))
    if end - start < max(3, min_frames(words[kept])):
        return trial
    moved = replace(labels, edges=labels.edges - start)
    return Trial(mels[start * SUBFRAMES : end * SUBFRAMES], moved, words[kept], sources[kept])
