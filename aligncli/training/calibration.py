"""Calibrates the confidence model, on training speech in which faults have been planted."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch

from aligncli.acoustic.confidence import ConfidenceModel
from aligncli.acoustic.encoder import DISTANCES
from aligncli.acoustic.model import Model
from aligncli.matching.matcher import Match, Matcher
from aligncli.matching.words import min_frames
from aligncli.training.augment import Augmenter
from aligncli.training.faults import PLANTED, Planter, Trial
from aligncli.training.parallel import parallel_map
from aligncli.training.training_set import TrainingSet

# A word is also wrong if an edge is this many frames from its label, or it takes this many from a
# word that the transcript omits.
MISPLACED, SWALLOWED = 25, 5
# The weight of a squared change in the parameters, in words. A model that has been calibrated
# already learned from far more than a user's corpus adds, so it is held firmly.
STIFFNESS, CALIBRATED_STIFFNESS = 5.0, 40.0


def calibrate(
    model: Model, data: TrainingSet, augmenter: Augmenter, numbers: Sequence[int], batches: int
) -> None:
    """`numbers` are labelled examples. The trials grow with the `batches` that were trained on."""
    seed, cache = data.settings.seed, data.cache
    trials = 20 + int(batches * np.clip(batches / 8000, 1 / 3, 2))  # a long run can afford more
    chosen = np.random.default_rng(seed).choice(numbers, trials)
    planters: dict[int, Planter] = {}
    for own in augmenter.by_group(chosen.tolist()):
        words = [word for number in own for word in cache[number].words]
        planters |= dict.fromkeys(own, Planter(model.inventory, augmenter, words))

    def run(number: int) -> tuple[np.ndarray, np.ndarray]:
        example, labels = cache[chosen[number]], cache.labels(chosen[number])
        rng = np.random.default_rng([seed, number])
        trial = planters[chosen[number]].plant(cache.mels(example), labels, example.words, rng)
        encoded = model.encode_one(trial.mels)
        exact = trial.exact and min_frames(trial.words) <= len(encoded)
        matcher = Matcher(model, DISTANCES[number % 2], refine=False, exact=exact)
        match = matcher.match_one(encoded, trial.words)
        right, known = _outcomes(match, trial)
        return match.fit.features[known], right[known]

    results = []
    for done, result in enumerate(parallel_map(run, range(trials), data.settings.threads), 1):
        data.settings.report("Calibrating", done, trials)
        results.append(result)
    features, right = (torch.from_numpy(np.concatenate(x)) for x in zip(*results, strict=True))
    model.confidence.load_state_dict(_fit(model.confidence, features, right.float()).state_dict())


def _outcomes(match: Match, trial: Trial) -> tuple[np.ndarray, np.ndarray]:
    """For each word that the match judged: whether it is right, and whether that is known.

    A word that labelling distrusted may be a real fault in the corpus, so it is not known.
    """
    labels, right, known = trial.labels, *np.zeros((2, len(match.fit.words)), bool)
    omitted = (labels.word_indices >= 0) & ~np.isin(labels.word_indices, trial.sources)
    # Beside a planted word, the frames that a word takes are no fault of its own.
    omitted &= PLANTED not in trial.sources
    starts, ends = labels.edges[:-1][omitted], labels.edges[1:][omitted]
    for at, word in enumerate(match.fit.words):
        wanted = np.flatnonzero(labels.word_indices == trial.sources[word])
        if trial.sources[word] == PLANTED:
            known[at] = True
        elif len(wanted) and labels.trusted[wanted[0]]:
            own = np.flatnonzero(match.word_indices == word)
            found = match.edges[[own[0], own[-1] + 1]]
            error = np.abs(found - labels.edges[[wanted[0], wanted[-1] + 1]]).max()
            swallowed = (np.minimum(ends, found[1]) - np.maximum(starts, found[0])).clip(0).sum()
            known[at], right[at] = True, error <= MISPLACED and swallowed <= SWALLOWED
    return right, known


def _fit(start: ConfidenceModel, features: torch.Tensor, right: torch.Tensor) -> ConfidenceModel:
    """Logistic loss, by L-BFGS."""
    fitted = deepcopy(start).requires_grad_(True)
    centres = [parameter.detach() * start.is_calibrated for parameter in fitted.parameters()]
    stiffness = CALIBRATED_STIFFNESS if start.is_calibrated else STIFFNESS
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
