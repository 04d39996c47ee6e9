"""The warm start: a monophone GMM-HMM on MFCCs, trained from a flat start in seconds.

Each state of each base phone has a single diagonal Gaussian, which is enough to start the encoder.
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
import torch

from aligncli.acoustic.costs import SearchCosts
from aligncli.acoustic.features import MEL_SCALE, SUBFRAMES
from aligncli.acoustic.inventory import STATES, Inventory, Units
from aligncli.matching.graph import FIRST_KEY, Graph, build_graph
from aligncli.matching.scoring import fill_first_columns
from aligncli.matching.viterbi import with_prior
from aligncli.matching.words import group_of
from aligncli.search import best_paths
from aligncli.search.forward_sum import forward_sum
from aligncli.threads import ordered_map
from aligncli.training.cache import MAX_EXAMPLE, Example, FeatureCache
from aligncli.training.flat_start import find_vowels, first_guess
from aligncli.training.settings import Settings

MFCCS = 13
DIMENSIONS = 3 * MFCCS  # with their deltas and delta-deltas
# Each round's acoustic scale, and weight of the prior. A small scale at first keeps early guesses
# from setting; it is never large, as neighbouring frames are far from independent.
ROUNDS = [(0.05 * 1.2**number, 0.02 if number < 2 else 0.0) for number in range(10)]
# Its scores are too coarse for a long pause's gain, which would take the soft sounds as well.
COSTS = SearchCosts(long_pause_gain=0)


class GMM:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory, self.acoustic_scale = inventory, 0.0
        # For each state, the count, the sum and the sum of squares of its frames' features.
        self.statistics = torch.zeros(len(inventory.base_labels) * STATES, 1 + 2 * DIMENSIONS)

    def scores(self, mels: torch.Tensor, units: Units) -> torch.Tensor:
        """Scaled log-likelihoods [frames, keys], in the columns of the encoder's scores."""
        return self._scores(_statistics(mels), units)

    def fit(self, examples: FeatureCache, sample: Sequence[Example], settings: Settings) -> None:
        for done, (self.acoustic_scale, prior) in enumerate(ROUNDS):
            settings.report("Warming up", done, len(ROUNDS))
            self._baum_welch(examples, sample, prior, settings.threads)

    def _baum_welch(
        self, examples: FeatureCache, sample: Sequence[Example], prior: float, threads: int
    ) -> None:
        def accumulate(example: Example) -> torch.Tensor:
            mels, units = examples.mels(example), Units(group_of(example.words, self.inventory), 0)
            graph, statistics = build_graph(example.words, units, COSTS, True), _statistics(mels)
            scores = self._scores(statistics, units)
            if not self.statistics.any():
                guess = first_guess(mels, vowels[units.group.phones])
                scores[:, FIRST_KEY:] = guess.repeat_interleave(STATES, 1)
            posteriors = key_posteriors(scores, graph, prior * (example.frames <= MAX_EXAMPLE))
            own = posteriors[:, FIRST_KEY:].T @ statistics
            return torch.zeros_like(self.statistics).index_add_(0, _states(units), own)

        vowels = torch.zeros(len(self.inventory))
        for group in self.inventory.groups:
            texts = [x.words for x in sample if group_of(x.words, self.inventory) is group]
            vowels[group.phones] = find_vowels(group, chain(*texts))
        self.statistics = sum(ordered_map(accumulate, sample, threads), torch.zeros(()))

    def _scores(self, statistics: torch.Tensor, units: Units) -> torch.Tensor:
        # A few frames' worth of the whole corpus keeps a rare phone's estimate sane.
        overall = self.statistics.sum(0) + torch.tensor([1] + [0] * DIMENSIONS + [1] * DIMENSIONS)
        smoothed = self.statistics + 20 * overall / overall[0]
        mean, square = (smoothed[:, 1:] / smoothed[:, :1]).chunk(2, 1)
        variance = (square - mean.square()).clamp(min=1e-4)
        constant = -0.5 * (mean.square() / variance + variance.log()).sum(1, keepdim=True)
        weights = self.acoustic_scale * torch.cat([constant, mean / variance, -0.5 / variance], 1)
        states = _states(units)
        scores = statistics @ weights[torch.cat([states[:FIRST_KEY], states])].T
        return fill_first_columns(scores, units.group, COSTS)


def key_posteriors(
    scores: torch.Tensor,
    graph: Graph,
    prior: float = 0.0,
    clock: torch.Tensor | None = None,
    hardness: float = 0.0,
) -> torch.Tensor:
    """[frames, keys], by the forward-backward algorithm; zeros if there is no path.

    The Viterbi path alone takes the share `hardness`.
    """
    table, lattice = with_prior(scores, graph, prior, clock) if prior else (scores, graph.lattice)
    shares = torch.from_numpy(forward_sum(table.numpy(), lattice)[1])
    if hardness and (nodes := best_paths(table, [(0, len(table))], [lattice]).numpy())[0] >= 0:
        shares.mul_(1 - hardness)[range(len(table)), lattice.keys[nodes].astype(int)] += hardness
    if not prior:
        return shares
    keys = torch.from_numpy(graph.lattice.keys.astype(np.int64))
    return torch.zeros_like(scores).index_add_(1, keys, shares)


def _states(units: Units) -> torch.Tensor:
    bases = torch.from_numpy(units.group.bases[units.monophones])
    return (bases[:, None] * STATES + torch.arange(STATES)).flatten()


def _statistics(mels: torch.Tensor) -> torch.Tensor:
    """For each frame: 1, its mean-normalised MFCCs with their deltas, and the squares of those."""
    frames = mels.unflatten(0, (-1, SUBFRAMES)).mean(1)
    # A floor 50 dB down, so that a studio's silence is like any other.
    mfccs = torch.logaddexp(MEL_SCALE * frames, torch.tensor(0.0)) @ _dct(mels.shape[1])
    deltas = _deltas(mfccs)
    features = torch.cat([mfccs - mfccs.mean(0), deltas, _deltas(deltas)], 1)
    return torch.cat([torch.ones(len(features), 1), features, features.square()], 1)


def _deltas(x: torch.Tensor) -> torch.Tensor:
    padded = torch.cat([x[:1], x[:1], x, x[-1:], x[-1:]])
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 5


@cache
def _dct(bands: int) -> torch.Tensor:
    return (
        torch.cos(torch.outer(torch.arange(bands) + 0.5, torch.arange(MFCCS)) * np.pi / bands) / 10
    )
