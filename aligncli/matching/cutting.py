"""Cuts a long recording and its transcript into pieces that the search can take whole."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.inventory import STATES, Units
from aligncli.acoustic.mels import FRAME_RATE
from aligncli.matching.anchors import Anchors
from aligncli.matching.graph import Variants, build_graph
from aligncli.matching.segments import Trace
from aligncli.search import best_paths

SHORTEST_PIECE = 5 * FRAME_RATE
USUAL_PIECE = 15 * FRAME_RATE
LONGEST_PIECE = 60 * FRAME_RATE
MOST_WORDS, MOST_NODES = 400, 25_000  # that could be spoken in the longest piece


class Cut(NamedTuple):
    frame: int
    word: int


class Piece(NamedTuple):
    frames: range
    words: Sequence[int]  # any that are in no piece were not spoken


def cut(
    frames: int,
    words: Sequence[Variants],
    anchors: Anchors,
    units: Callable[[], Units],
    scores: Callable[[range, Units], torch.Tensor],
    longest: int = LONGEST_PIECE,
) -> Iterator[Piece]:
    """At the anchors, and between distant ones wherever a search from the left gets to."""
    for start, end in pairwise([Cut(0, 0), *_choose(anchors, frames), Cut(frames, len(words))]):
        while end.frame - start.frame > longest:
            window = range(start.frame, start.frame + longest)
            ahead = [words[index] for index in _few(words, range(start.word, end.word))]
            step = _step(_search_ahead(window, ahead, units(), scores))
            reached = Cut(start.frame + step.frame, start.word + step.word)
            yield Piece(range(start.frame, reached.frame), range(start.word, reached.word))
            start = reached
        between = range(start.word, end.word)
        kept = {*_few(words, between), *_few(words, between[::-1])}
        yield Piece(range(start.frame, end.frame), sorted(kept))


def _search_ahead(
    window: range,
    words: Sequence[Variants],
    units: Units,
    scores: Callable[[range, Units], torch.Tensor],
) -> np.ndarray:
    """The owner of each frame, on a path that may end anywhere in the words."""
    graph = build_graph(words, units, exact=False)
    lattice = graph.lattice._replace(ends=np.zeros_like(graph.lattice.ends))
    nodes = best_paths(scores(window, units), [(0, len(window))], [lattice])
    return Trace.through(graph, nodes.cpu().numpy()).owners


def _choose(anchors: Anchors, frames: int) -> Iterator[Cut]:
    """Of the anchors at a suitable distance from the last cut, the one in the longest pause."""
    last = 0
    while True:
        first = int(np.searchsorted(anchors.frames, last + SHORTEST_PIECE))
        if first == len(anchors.frames) or anchors.frames[first] > frames - SHORTEST_PIECE:
            return
        limit = min(anchors.frames[first] + USUAL_PIECE - SHORTEST_PIECE, frames - SHORTEST_PIECE)
        best = first + anchors.pauses[first : np.searchsorted(anchors.frames, limit + 1)].argmax()
        last = int(anchors.frames[best])
        yield Cut(last, int(anchors.words[best]))


def _few(words: Sequence[Variants], indices: range) -> range:
    """As many of the first indices as one piece can hold."""
    nodes = np.cumsum([STATES * sum(map(len, words[index])) for index in indices[:MOST_WORDS]])
    return indices[: min(MOST_WORDS, int(np.searchsorted(nodes, MOST_NODES)) + 1)]


def _step(owners: np.ndarray) -> Cut:
    """Where to cut a window: well before its end, which has not been heard in context."""
    frame = len(owners) * 2 // 3
    outside_words = np.flatnonzero(owners[frame // 2 : frame] < 0)
    if len(outside_words):
        frame = frame // 2 + int(outside_words[-1]) - 2
    if owners[frame] >= 0:
        frame = max(SHORTEST_PIECE, int(np.argmax(owners == owners[frame])))
    # A word or two alone in other speech may be chance, so they are offered to the next piece.
    spoken = np.unique(owners[owners >= 0])
    in_a_row = spoken[2:][spoken[2:] - spoken[:-2] == 2]
    sure = np.intersect1d(np.r_[in_a_row, in_a_row - 1, in_a_row - 2], owners[:frame])
    return Cut(frame, int(sure.max(initial=-1)) + 1)
