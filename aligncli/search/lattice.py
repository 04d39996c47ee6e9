"""The graph that the search walks, one node a frame."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

MAX_ARCS_INTO_NODE = 254  # a move is stored in one byte, of which staying and advancing take two


class Lattice(NamedTuple):
    """A path may stay on a node for free, advance to the next node, or follow an arc.

    Weights are logarithms, added to the frames' scores; -inf forbids. Most moves stay or
    advance, which vectorises, so only the others are listed as arcs, sorted by target.
    """

    keys: np.ndarray  # [nodes] the column of the scores that each node reads
    starts: np.ndarray  # [nodes] weight of being on it in the first frame
    ends: np.ndarray  # [nodes] weight of being on it in the last frame
    advances: np.ndarray  # [nodes] weight of coming from the node before
    arc_sources: np.ndarray
    arc_targets: np.ndarray
    arc_weights: np.ndarray

    @classmethod
    def build(
        cls,
        keys: Sequence[int],
        starts: dict[int, float],
        ends: dict[int, float],
        advances: Sequence[float],
        arcs: Sequence[tuple[int, int, float]],
    ) -> "Lattice":
        """`arcs` are (source, target, weight), in any order."""
        edges = np.full((2, len(keys)), -np.inf, np.float32)
        for row, weights in zip(edges, (starts, ends), strict=True):
            row[list(weights)] = list(weights.values())
        table = np.array(arcs, np.float64).reshape(-1, 3)
        sources, targets, weights_ = table[np.argsort(table[:, 1], kind="stable")].T
        if (targets[MAX_ARCS_INTO_NODE:] == targets[:-MAX_ARCS_INTO_NODE]).any():
            raise ValueError(f"more than {MAX_ARCS_INTO_NODE} arcs lead to one node")
        return cls(
            np.array(keys, np.uint32),
            edges[0],
            edges[1],
            np.array(advances, np.float32),
            sources.astype(np.uint32),
            targets.astype(np.uint32),
            weights_.astype(np.float32),
        )

    @classmethod
    @lru_cache(512)
    def chain(cls, length: int) -> "Lattice":
        """Every node in turn, each reading its own column."""
        starts, ends = np.full((2, length), -np.inf, np.float32)
        starts[0] = ends[-1] = 0
        nodes, advances = np.arange(length, dtype=np.uint32), np.zeros(length, np.float32)
        return cls(nodes, starts, ends, advances, nodes[:0], nodes[:0], advances[:0])
