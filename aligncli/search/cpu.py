"""Monotonic alignment search on the CPU. The kernel releases the GIL, so threads use all cores."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import torch

from aligncli.compiled import kernel
from aligncli.search.lattice import Lattice

STAY, ADVANCE, FIRST_ARC = 0, 1, 2
CELLS_FOR_A_THREAD = 400_000  # fewer are searched before a thread has woken


def best_paths(
    scores: torch.Tensor,
    spans: Sequence[tuple[int, int]],
    lattices: Sequence[Lattice],
    threads: int,
) -> torch.Tensor:
    table = scores.numpy()
    paths = np.full(len(table), -1, np.int32)
    left = zip(spans, lattices, strict=True)  # each thread takes the next

    def search() -> None:
        for (start, end), lattice in left:
            _best_path(table[start:end], paths[start:end], *lattice)

    threads = min(threads, len(lattices), table.size // CELLS_FOR_A_THREAD)
    helpers = [_pool(os.getpid()).submit(search) for _ in range(threads - 1)]
    search()
    for helper in helpers:
        helper.result()
    return torch.from_numpy(paths)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Kept, as starting threads outlasts a small search. A fork, which loses them, gets its own."""
    return ThreadPoolExecutor(os.cpu_count())


@kernel
def _best_path(
    scores: np.ndarray,
    path: np.ndarray,
    keys: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    advances: np.ndarray,
    arc_sources: np.ndarray,
    arc_targets: np.ndarray,
    arc_weights: np.ndarray,
) -> None:
    # Plain loops throughout: array expressions would triple the time of the first compilation.
    frames, nodes, arcs = len(scores), len(keys), len(arc_sources)
    moves = np.empty((frames, nodes), np.uint8)
    # Node n is at n + 1, so that the first node has a neighbour too.
    totals = np.empty((2, nodes + 1), np.float32)  # for even frames and for odd ones
    totals[0, 0] = totals[1, 0] = -np.inf
    own_columns, last_start, first_end = True, 0, nodes
    for n in range(nodes):
        totals[0, n + 1], totals[1, n + 1] = starts[n] + scores[0, keys[n]], -np.inf
        own_columns &= keys[n] == n
        last_start = n if starts[n] > -np.inf else last_start
        first_end = n if ends[n] > -np.inf and n < first_end else first_end
    first_arcs, arc_moves = np.empty(nodes, np.int64), np.empty(arcs, np.uint8)
    for a in range(arcs):
        if a == 0 or arc_targets[a] != arc_targets[a - 1]:
            first_arcs[arc_targets[a]] = a
        arc_moves[a] = FIRST_ARC + a - first_arcs[arc_targets[a]]

    by_node = scores if own_columns else np.empty((1, nodes), np.float32)
    one = np.uint64(1)  # unsigned indices vectorise
    for t in range(1, frames):
        # Without arcs a path gains one node a frame at most, which rules out two corners.
        low = np.uint64(0 if arcs else max(0, first_end - (frames - 1 - t)))
        high = np.uint64(nodes if arcs else min(nodes, last_start + t + 1))
        before, now, row = np.uint64((t - 1) & 1), np.uint64(t & 1), np.uint64(t * own_columns)
        if not own_columns:  # apart, so that the next loop vectorises
            for i in range(low, high):
                by_node[row, i] = scores[t, keys[i]]
        for i in range(low, high):
            stayed, advanced = totals[before, i + one], totals[before, i] + advances[i]
            moves[t, i] = advanced > stayed
            totals[now, i + one] = (advanced if advanced > stayed else stayed) + by_node[row, i]
        for a in range(arcs):
            target = arc_targets[a]
            arrived = totals[before, arc_sources[a] + one] + arc_weights[a] + by_node[row, target]
            if arrived > totals[now, target + one]:
                totals[now, target + one], moves[t, target] = arrived, arc_moves[a]

    node, total = -1, -np.inf
    for n in range(nodes):
        if totals[(frames - 1) & 1, n + 1] + ends[n] > total:
            node, total = n, totals[(frames - 1) & 1, n + 1] + ends[n]
    if node < 0:
        return
    for t in range(frames - 1, 0, -1):
        path[t] = node
        last = np.int64(moves[t, node])
        if last >= FIRST_ARC:
            node = np.int64(arc_sources[first_arcs[node] + last - FIRST_ARC])  # type: ignore
        elif last == ADVANCE:
            node -= 1
    path[0] = node
