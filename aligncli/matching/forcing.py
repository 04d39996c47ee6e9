"""Forces words onto frames, and tests whether they fit there better than chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
import torch

from aligncli.acoustic.costs import SearchCosts
from aligncli.acoustic.inventory import STATES, Units
from aligncli.matching.graph import build_graph
from aligncli.matching.paths import Path
from aligncli.matching.viterbi import viterbi
from aligncli.matching.words import WordModel

DECOYS = 16
MIN_PHONES = 8  # fewer cannot be put in enough different orders


@dataclass(frozen=True)
class Forcer:
    scores: torch.Tensor  # [frames, keys]
    units: Units  # which already holds those of the words
    costs: SearchCosts
    prior_weight: float = 0.0

    def force(self, path: Path, frames: range, words: Sequence[WordModel], which: range) -> None:
        """Replace those frames of the path, with no way round any of those words."""
        text = words[which.start : which.stop]
        graph = build_graph(text, self.units, self.costs, exact=True, hurried=True)
        (forced,) = viterbi(self.scores, [(frames.start, frames.stop)], [graph], self.prior_weight)
        forced.word_indices[forced.word_indices >= 0] += which.start
        for column, values in zip(path, forced, strict=True):
            column[frames] = values

    def beats_chance(self, frames: range, words: Sequence[WordModel], deviations: float) -> bool:
        """A permutation test, which tells a poor reading of these words from other words.

        The words must score so many standard `deviations` above their decoys. A decoy is the same
        phones, cut at random and joined in another order, so it suffers as much from an accent.
        """
        lengths = [min(map(len, word.variants), default=0) for word in words]
        phones = [p for word in words for p in min(word.variants, key=len, default=())]
        if not MIN_PHONES <= len(phones) <= len(frames) / STATES:
            return False
        scores = self.scores[frames.start : frames.stop].cpu()  # small searches, one at a time
        monophones, edges = Units(self.units.group, radius=0), [0, *accumulate(lengths)]

        def score(order: list[int]) -> float:
            text = [WordModel((tuple(order[a:b]),)) for a, b in pairwise(edges) if b > a]
            graph = build_graph(text, monophones, self.costs, exact=True, hurried=True)
            (path,) = viterbi(scores, [(0, len(frames))], [graph])
            return scores.numpy()[np.arange(len(frames)), path.keys].sum(dtype=float)

        rng, own, decoys = np.random.default_rng(0), score(phones), []
        for _ in range(DECOYS):
            cuts = [0, *range(rng.integers(1, 4), len(phones), 3), len(phones)]
            order = rng.permutation(len(cuts) - 1).tolist()
            decoys.append(score([p for at in order for p in phones[cuts[at] : cuts[at + 1]]]))
            # By Cantelli's inequality, so many cannot all be that far above the decoys' mean.
            if sum(decoy >= own for decoy in decoys) > DECOYS / (1 + deviations**2):
                return False
        return bool(own - np.mean(decoys) > deviations * np.std(decoys, ddof=1) + 1)
