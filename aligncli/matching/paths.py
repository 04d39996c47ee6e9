"""A path through a transcript's lattice, frame by frame and as segments."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aligncli.matching.graph import Graph


class Segments(NamedTuple):
    """Gapless stretches, each a phone, a pause or a filler."""

    word_indices: np.ndarray
    phones: np.ndarray  # PAUSE, unless it belongs to a word with a pronunciation
    edges: np.ndarray  # [segments + 1], in frames


class Path(NamedTuple):
    """What each frame was matched with."""

    word_indices: np.ndarray  # or SILENCE, FILLER or SKIP
    phones: np.ndarray
    keys: np.ndarray
    opens: np.ndarray  # whether a segment begins here

    @classmethod
    def through(cls, graph: Graph, nodes: np.ndarray) -> "Path":
        slots, opens = graph.slots[nodes], np.ones(len(nodes), bool)
        opens[1:] = slots[1:] != slots[:-1]
        keys = graph.lattice.keys[nodes].astype(np.int64)
        return cls(graph.word_indices[slots], graph.phones[slots], keys, opens)

    @classmethod
    def joined(cls, paths: Sequence["Path"]) -> "Path":
        return cls(*map(np.concatenate, zip(*paths, strict=True)))

    def segments(self) -> Segments:
        starts = np.flatnonzero(self.opens)
        edges = np.append(starts, len(self.opens))
        return Segments(self.word_indices[starts], self.phones[starts], edges)


def runs(mask: np.ndarray) -> list[list[int]]:
    """The start and end of each stretch that is true."""
    padded = np.zeros(len(mask) + 2, bool)  # np.diff pads five times as slowly
    padded[1:-1] = mask
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2).tolist()
