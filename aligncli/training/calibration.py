"""Teaches the judge what wrong words look like, by planting some in the training transcripts."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch

from aligncli.acoustic.encoder import DISTANCES
from aligncli.acoustic.judge import Judge
from aligncli.acoustic.model import Model
from aligncli.matching.graph import Variants
from aligncli.matching.matcher import Matcher
from aligncli.threads import ordered_map
from aligncli.training.augment import augment
from aligncli.training.examples import Examples
from aligncli.training.labelling import match_one

# Confidence is a probability for transcripts that are about this bad.
WRONG_SHARE = 0.05  # of the words
FOREIGN = 31  # one transcript in so many is wrong throughout


def calibrate(
    model: Model, examples: Examples, numbers: Sequence[int], trials: int, seed: int, threads: int
) -> None:
    sample = [examples[n] for n in np.random.default_rng(seed).choice(numbers, trials)]
    by_length = defaultdict(list)
    for word in sorted({word for example in sample for word in example.words if word}):
        by_length[len(word[0])].append(word)

    def wrong_word(word: Variants, rng: np.random.Generator) -> Variants:
        others = by_length[len(word[0]) + int(rng.integers(-1, 2))] or by_length[len(word[0])]
        other = others[rng.integers(len(others))]
        return word if _sounds(model, word) & _sounds(model, other) else other

    def trial(number: int) -> tuple[np.ndarray, np.ndarray]:
        example, rng = sample[number], np.random.default_rng([seed, number])
        share = 1 if number % FOREIGN == FOREIGN - 1 else WRONG_SHARE
        words = [wrong_word(w, rng) if w and rng.random() < share else w for w in example.words]
        mels = augment(examples.mels(example), rng, harsh=number % 4 > 1)
        match = match_one(Matcher(model, DISTANCES[number % 2], refine=False), mels, words)
        return match.clues, np.array(
            [words[i] == example.words[i] for i in match.judged], np.float32
        )

    clues, right = map(
        np.concatenate, zip(*ordered_map(trial, range(trials), threads), strict=True)
    )
    model.judge.load_state_dict(_fit(torch.from_numpy(clues), torch.from_numpy(right)).state_dict())


def _sounds(model: Model, word: Variants) -> set[tuple[int, ...]]:
    return {tuple(model.inventory.sounds[phone] for phone in variant) for variant in word}


def _fit(clues: torch.Tensor, right: torch.Tensor) -> Judge:
    judge = Judge()
    search = torch.optim.LBFGS(judge.parameters(), max_iter=150, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        search.zero_grad()
        misfit = torch.nn.functional.binary_cross_entropy_with_logits(
            judge(clues), right, reduction="sum"
        )
        total = (misfit + 0.2 * sum(p.square().sum() for p in judge.parameters())) / (
            len(right) + 1
        )
        total.backward()
        return total

    search.step(loss)
    return judge
