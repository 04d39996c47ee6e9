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
SIGNIFICANT = 3.0  # standard deviations above the decoys, which 1 wrong text in 200 reaches


@dataclass(frozen=True)
class Forcer:
    scores: torch.Tensor  # [frames, keys]
    units: Units  # which already holds those of the words
    costs: SearchCosts
    prior_weight: float = 0.0

    def force(self, frames: range, words: Sequence[WordModel]) -> Path:
        """With no way round any of the words."""
        graph = build_graph(words, self.units, self.costs, exact=True, hurried=True)
        return viterbi(self.scores, [(frames.start, frames.stop)], [graph], self.prior_weight)[0]

    def beats_chance(self, frames: range, words: Sequence[WordModel]) -> bool:
        """A permutation test, which tells a poor reading of these words from other words.

        A decoy is the same phones, cut at random and joined in another order. So it suffers as
        much from an accent or from noise, and its syllables are as natural.
        """
        lengths = [min(map(len, word.variants), default=0) for word in words]
        phones = np.array([p for w in words for p in min(w.variants, key=len, default=())], int)
        if not MIN_PHONES <= len(phones) <= len(frames) / STATES:
            return False
        rng, orders = np.random.default_rng(0), [phones]
        for _ in range(DECOYS):
            parts = np.split(phones, np.arange(rng.integers(1, 4), len(phones), 3))
            orders.append(np.concatenate([parts[at] for at in rng.permutation(len(parts))]))
        monophones = Units(self.units.inventory, radius=0)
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
        return bool(own - np.mean(decoys) > SIGNIFICANT * np.std(decoys, ddof=1) + 1)
