"""The warm start: one Gaussian for each state of each sound, learned from nothing in seconds."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch

from aligncli.acoustic.inventory import STATES, Inventory, Units
from aligncli.acoustic.mels import BANDS, STEPS_PER_FRAME
from aligncli.matching.graph import FIRST_KEY, Graph, build_graph, fill_any_sound, with_prior
from aligncli.search.forward_sum import forward_sum
from aligncli.threads import ordered_map
from aligncli.training.course import Report
from aligncli.training.examples import LONGEST_EXAMPLE, Example, Examples
from aligncli.training.flat_start import find_vowels, first_guess

CEPSTRA = 13
FEATURES = 3 * CEPSTRA
# Each round's trust in a frame's evidence, and weight of the prior. Little trust at first keeps
# early guesses from setting; never much, as neighbouring frames are far from independent.
ROUNDS = [(0.05 * 1.2**number, 0.02 if number < 2 else 0.0) for number in range(10)]


class Gaussians:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory, self.trust = inventory, 0.0
        self.states = _states(inventory, range(len(inventory)))
        # For each state, the count, the sum and the sum of squares of its frames' features.
        self.moments = torch.zeros(len(inventory.sound_labels) * STATES, 1 + 2 * FEATURES)

    def scores(self, mels: torch.Tensor, units: Units) -> torch.Tensor:
        """[frames, keys], with the columns of the encoder's scores."""
        return self._scores(_moments(mels), _states(self.inventory, units.phones))

    def fit(
        self, examples: Examples, sample: Sequence[Example], threads: int, report: Report
    ) -> None:
        for done, (trust, prior) in enumerate(ROUNDS):
            report("Warming up", done, len(ROUNDS))
            self.trust = trust
            self._improve(examples, sample, prior, threads)

    def _improve(
        self, examples: Examples, sample: Sequence[Example], prior: float, threads: int
    ) -> None:
        """One round of expectation and maximisation."""

        def expect(example: Example) -> torch.Tensor:
            mels, graph = examples.mels(example), build_graph(example.words, plain, exact=True)
            moments = _moments(mels)
            scores = self._scores(moments, self.states)
            if not self.moments.any():
                scores[:, FIRST_KEY:] = first_guess(mels, vowels).repeat_interleave(STATES, 1)
            shares = occupancy(scores, graph, prior if example.frames <= LONGEST_EXAMPLE else 0)
            return shares[:, FIRST_KEY:].T @ moments

        plain, vowels = Units(self.inventory, radius=0), find_vowels(self.inventory, sample)
        total = sum(ordered_map(expect, sample, threads), torch.zeros(()))
        self.moments = torch.zeros_like(self.moments).index_add_(0, self.states, total)

    def _scores(self, moments: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
        # A few frames' worth of the whole corpus keeps a rare sound's estimate sane.
        overall = self.moments.sum(0) + torch.tensor([1] + [0] * FEATURES + [1] * FEATURES)
        smoothed = self.moments + 20 * overall / overall[0]
        mean, square = (smoothed[:, 1:] / smoothed[:, :1]).chunk(2, 1)
        variance = (square - mean.square()).clamp(min=1e-4)
        constant = -0.5 * (mean.square() / variance + variance.log()).sum(1, keepdim=True)
        weights = self.trust * torch.cat([constant, mean / variance, -0.5 / variance], 1)
        scores = moments @ weights[torch.cat([states[:1], states])].T
        return fill_any_sound(scores, len(self.states))


def occupancy(scores: torch.Tensor, graph: Graph, prior: float = 0.0) -> torch.Tensor:
    """[frames, keys]: each key's share of each frame, over all paths; zeros if there is none."""
    if not prior:
        return torch.from_numpy(forward_sum(scores.numpy(), graph.lattice)[1])
    table, lattice = with_prior(scores, graph, prior)
    shares = torch.from_numpy(forward_sum(table.numpy(), lattice)[1])
    keys = torch.from_numpy(graph.lattice.keys.astype(np.int64))
    return torch.zeros_like(scores).index_add_(1, keys, shares)


def _states(inventory: Inventory, phones: Sequence[int]) -> torch.Tensor:
    sounds = torch.tensor([inventory.sounds[phone] for phone in phones])
    return (sounds[:, None] * STATES + torch.arange(STATES)).flatten()


def _moments(mels: torch.Tensor) -> torch.Tensor:
    """For each frame: 1, its cepstra with their slopes and curvatures, and the squares of those."""
    frames = mels.view(-1, STEPS_PER_FRAME, BANDS).mean(1)
    # A floor 50 dB down, so that a studio's silence is like any other.
    cepstra = torch.logaddexp(4 * frames, torch.tensor(0.0)) @ _cosines()
    slopes = _slope(cepstra)
    features = torch.cat([cepstra - cepstra.mean(0), slopes, _slope(slopes)], 1)
    return torch.cat([torch.ones(len(features), 1), features, features.square()], 1)


def _slope(x: torch.Tensor) -> torch.Tensor:
    padded = torch.cat([x[:1], x[:1], x, x[-1:], x[-1:]])
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 5


@cache
def _cosines() -> torch.Tensor:
    return (
        torch.cos(torch.outer(torch.arange(BANDS) + 0.5, torch.arange(CEPSTRA)) * np.pi / BANDS)
        / 10
    )
