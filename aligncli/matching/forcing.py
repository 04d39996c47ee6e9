"""Forces words onto frames, and tests whether they fit there better than chance."""

from collections.abc import Sequence
from dataclasses import dataclass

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
        phones = np.array([p for w in words for p in min(w.variants, key=len, default=())], int)
        if not MIN_PHONES <= len(phones) <= len(frames) / STATES:
            return False
        rng, orders = np.random.default_rng(0), [phones]
        for _ in range(DECOYS):
            parts = np.split(phones, np.arange(rng.integers(1, 4), len(phones), 3))
            orders.append(np.concatenate([parts[at] for at in rng.permutation(len(parts))]))
        monophones = Units(self.units.group, radius=0)
        graphs = []
        for order in orders:
            parts = np.split(order, np.cumsum(lengths)[:-1])
            text = [WordModel((tuple(part.tolist()),)) for part in parts if len(part)]
            graphs.append(build_graph(text, monophones, self.costs, exact=True, hurried=True))
        scores = self.scores[frames.start : frames.stop]
        table, every = scores.cpu().numpy(), [(0, len(frames))]
        own, *decoys = (
            table[np.arange(len(table)), viterbi(scores, every, [graph])[0].keys].sum(dtype=float)
            for graph in graphs
        )
        return bool(own - np.mean(decoys) > deviations * np.std(decoys, ddof=1) + 1)
