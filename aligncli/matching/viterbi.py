"""The best paths through transcripts' lattices, with or without the attention prior."""

from collections.abc import Sequence

import numpy as np
import torch

from aligncli.acoustic.packing import Span
from aligncli.acoustic.prior import beta_binomial_prior
from aligncli.errors import InputError
from aligncli.matching.graph import Graph
from aligncli.matching.paths import Path
from aligncli.search import Lattice, best_paths


class NoPathError(InputError):
    def __init__(self) -> None:
        super().__init__("the words cannot be fitted into the audio")


def viterbi(
    scores: torch.Tensor, spans: Sequence[Span], graphs: Sequence[Graph], prior_weight: float = 0
) -> list[Path]:
    """One path for each span of `scores` [frames, keys]. Raises `NoPathError` if any has none."""
    if not prior_weight:
        nodes = best_paths(scores, spans, [graph.lattice for graph in graphs]).cpu().numpy()
        found = [nodes[start:end] for start, end in spans]
    else:
        found = []
        for (start, end), graph in zip(spans, graphs, strict=True):
            table, lattice = with_prior(scores[start:end], graph, prior_weight)
            found.append(best_paths(table, [(0, len(table))], [lattice]).cpu().numpy())
    if any(nodes[0] < 0 for nodes in found):
        raise NoPathError
    return list(map(Path.through, graphs, found))


def with_prior(
    scores: torch.Tensor, graph: Graph, weight: float, clock: torch.Tensor | None = None
) -> tuple[torch.Tensor, Lattice]:
    """Scores [frames, nodes] that include the prior, and the lattice that reads them."""
    keys, last = graph.lattice.keys.astype(np.int64), int(graph.positions[-1])
    positions = graph.positions[graph.slots].clip(max=last)
    prior = beta_binomial_prior(scores.new_ones(len(scores)) if clock is None else clock, last + 1)
    own_columns = graph.lattice._replace(keys=np.arange(len(keys), dtype=np.uint32))
    return scores[:, keys] + weight * prior[:, positions], own_columns
