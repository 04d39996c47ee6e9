"""Calibrates the confidence model, on training speech in which faults have been planted."""

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch

from aligncli.acoustic.confidence import ConfidenceModel
from aligncli.acoustic.encoder import DISTANCES
from aligncli.acoustic.features import FRAME_RATE, SUBFRAMES
from aligncli.acoustic.model import Model
from aligncli.matching.matcher import Match, Matcher
from aligncli.matching.words import WordModel, min_frames
from aligncli.threads import ordered_map
from aligncli.training.augment import Augmenter
from aligncli.training.cache import Labels
from aligncli.training.sampling import Rng
from aligncli.training.training_set import TrainingSet

# Confidence is a probability for corpora that are about this bad. Shares are of the utterances.
WRONG_WORDS = 0.05  # of the words
FOREIGN = 0.03  # wrong throughout
SPEECHLESS = 0.08  # one to three words, for a take in which nobody speaks
STRAY = 0.08  # a word that was never said, forced into the background beside the speech
MISPLACED = 25  # frames by which an edge may differ from its label before the word is wrong
STIFFNESS = 0.2  # in words: how firmly the weights are held to those that calibration starts from


def calibrate(
    model: Model, data: TrainingSet, augmenter: Augmenter, numbers: Sequence[int], trials: int
) -> None:
    """`numbers` are labelled examples."""
    seed, cache = data.settings.seed, data.cache
    chosen = np.random.default_rng(seed).choice(numbers, trials)
    planter = _Planter(model, [word for n in chosen for word in cache[n].words if word.variants])

    def trial(number: int) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng([seed, number])
        example, labels = cache[chosen[number]], cache.labels(chosen[number])
        words, sources = planter.wrong_words(example.words, rng)
        kind, margins = rng.random(), (0, 0)
        if kind < SPEECHLESS:
            mels = augmenter.speechless(int(rng.integers(FRAME_RATE, 4 * FRAME_RATE)), rng)
            words = [planter.any_word(rng) for _ in range(rng.integers(1, 4))]
            sources = [-1] * len(words)
        elif kind < SPEECHLESS + STRAY:
            margins = int(rng.integers(50, 400)), int(rng.integers(50, 400))
            mels = augmenter.degrade(cache.mels(example), rng, margins)
            inside = rng.random() < 0.7  # the phrase, as far as the text shows
            words = [planter.any_word(rng), *words, planter.any_word(rng)]
            for at in 0, -2:
                words[at] = words[at]._replace(ends_phrase=not inside)
                words[at + 1] = words[at + 1]._replace(starts_phrase=not inside)
            sources = [-1, *sources, -1]
        else:
            mels = (augmenter.degrade if kind < 0.6 else augmenter.revoice)(
                cache.mels(example), rng
            )
            if rng.random() < 0.1:  # a word or two, as in a list of words or a short answer
                mels, labels, words, sources = _excerpt(mels, labels, words, sources, rng)
        forced = kind < SPEECHLESS + STRAY and rng.random() < 0.5
        matcher = Matcher(model, DISTANCES[number % 2], refine=False, exact=forced)
        match = matcher.match_one(model.encode_one(mels), words)
        right, known = _outcomes(match, np.array(sources), labels, margins[0])
        return match.fit.features[known], right[known]

    results = []
    for done, result in enumerate(ordered_map(trial, range(trials), data.settings.threads), 1):
        data.settings.report("Calibrating", done, trials)
        results.append(result)
    features, right = (torch.from_numpy(np.concatenate(x)) for x in zip(*results, strict=True))
    model.confidence.load_state_dict(fit(model.confidence, features, right.float()).state_dict())


class _Planter:
    """Picks wrong words from the corpus's own."""

    def __init__(self, model: Model, words: Sequence[WordModel]) -> None:
        self.bases, self.words = model.inventory.bases, words
        self.by_length = defaultdict(list)
        for variants in sorted({word.variants for word in words}):
            self.by_length[len(variants[0])].append(variants)

    def any_word(self, rng: Rng) -> WordModel:
        return WordModel(self.words[int(rng.integers(len(self.words)))].variants)

    def wrong_words(
        self, words: Sequence[WordModel], rng: Rng
    ) -> tuple[list[WordModel], list[int]]:
        """The words with some replaced, and each one's index, or -1 if it was replaced."""
        share = 1 if rng.random() < FOREIGN else WRONG_WORDS
        planted = [self._other(w, rng) if w.variants and rng.random() < share else w for w in words]
        return planted, [at if new is words[at] else -1 for at, new in enumerate(planted)]

    def _other(self, word: WordModel, rng: Rng) -> WordModel:
        """Of about the same length, and no homophone."""
        length = len(word.variants[0])
        others = self.by_length.get(length + int(rng.integers(-1, 2))) or self.by_length[length]
        other = word._replace(variants=others[rng.integers(len(others))])
        return word if self._sounds(word) & self._sounds(other) else other

    def _sounds(self, word: WordModel) -> set[tuple[int, ...]]:
        return {tuple(self.bases[phone] for phone in variant) for variant in word.variants}


def _excerpt(
    mels: torch.Tensor, labels: Labels, words: list[WordModel], sources: list[int], rng: Rng
) -> tuple[torch.Tensor, Labels, list[WordModel], list[int]]:
    indices = labels.word_indices
    first = int(rng.choice(indices[indices >= 0]))
    kept = slice(first, first + int(rng.integers(1, 3)))
    inside = np.flatnonzero((indices >= kept.start) & (indices < kept.stop))
    start, end = int(labels.edges[inside[0]]), int(np.ceil(labels.edges[inside[-1] + 1]))
    if end - start < min_frames(words[kept]):
        return mels, labels, words, sources
    moved = replace(labels, edges=labels.edges - start)
    return mels[start * SUBFRAMES : end * SUBFRAMES], moved, words[kept], sources[kept]


def _outcomes(
    match: Match, sources: np.ndarray, labels: Labels, offset: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each word that the match judged: whether it is right, and whether that is known.

    A word that labelling distrusted may be a real fault in the corpus, so it is not known.
    """
    right, known = np.zeros((2, len(match.fit.words)), bool)
    for at, word in enumerate(match.fit.words):
        wanted = np.flatnonzero(labels.word_indices == sources[word])
        known[at] = sources[word] < 0 or (len(wanted) and labels.trusted[wanted[0]])
        if known[at] and sources[word] >= 0:
            found = np.flatnonzero(match.word_indices == word)
            errors = (
                match.edges[[found[0], found[-1] + 1]] - labels.edges[[wanted[0], wanted[-1] + 1]]
            )
            right[at] = np.abs(errors - offset).max() <= MISPLACED
    return right, known


def fit(start: ConfidenceModel, features: torch.Tensor, right: torch.Tensor) -> ConfidenceModel:
    """Logistic loss, by L-BFGS. From few words, the result stays near `start`."""
    fitted = deepcopy(start).cpu().requires_grad_(True)
    calibrated = bool(fitted.correction.get_parameter("2.weight").any())
    centres = [p.detach() * calibrated for p in fitted.parameters()]
    stiffness = STIFFNESS * (100 if calibrated else 1)
    search = torch.optim.LBFGS(fitted.parameters(), max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        search.zero_grad()
        total = torch.nn.functional.binary_cross_entropy_with_logits(
            fitted(features), right, reduction="sum"
        )
        for parameter, centre in zip(fitted.parameters(), centres, strict=True):
            total = total + stiffness * (parameter - centre).square().sum()
        (total := total / (len(right) + 1)).backward()
        return total

    search.step(loss)
    return fitted
