"""Monotonic alignment search on the CPU. The kernel releases the GIL, so threads use all cores."""

from collections.abc import Sequence

import numpy as np
import torch

from aligncli.compiled import kernel
from aligncli.search.lattice import Lattice
from aligncli.threads import ordered_map

STAY, ADVANCE, FIRST_ARC = 0, 1, 2


def best_paths(
    scores: torch.Tensor,
    spans: Sequence[tuple[int, int]],
    lattices: Sequence[Lattice],
    threads: int,
) -> torch.Tensor:
    table = scores.numpy()
    paths = np.full(len(table), -1, np.int32)

    def search(item: int) -> None:
        frames = slice(*spans[item])
        _best_path(table[frames], paths[frames], *lattices[item])

    list(ordered_map(search, range(len(lattices)), threads))
    return torch.from_numpy(paths)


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
    before, now = np.empty(nodes + 1, np.float32), np.empty(nodes + 1, np.float32)
    before[0] = now[0] = -np.inf
    own_columns, last_start, first_end = True, 0, nodes
    for n in range(nodes):
        before[n + 1], now[n + 1] = starts[n] + scores[0, keys[n]], -np.inf
        own_columns &= keys[n] == n
        last_start = n if starts[n] > -np.inf else last_start
        first_end = n if ends[n] > -np.inf and n < first_end else first_end
    first_arcs, arc_moves = np.empty(nodes, np.int64), np.empty(arcs, np.uint8)
    for a in range(arcs):
        if a == 0 or arc_targets[a] != arc_targets[a - 1]:
            first_arcs[arc_targets[a]] = a
        arc_moves[a] = FIRST_ARC + a - first_arcs[arc_targets[a]]

    for t in range(1, frames):
        # Without arcs a path gains one node a frame at most, which rules out two corners.
        low = 0 if arcs else max(0, first_end - (frames - 1 - t))
        high = nodes if arcs else min(nodes, last_start + t + 1)
        # Slices, so that indices count from 0 and the compiler can vectorise.
        previous, best, move = before[low:], now[low + 1 :], moves[t, low:]
        weights, row = advances[low:], scores[t]
        for n in range(high - low):
            stayed, advanced = previous[n + 1], previous[n] + weights[n]
            move[n] = advanced > stayed
            best[n] = advanced if advanced > stayed else stayed
        previous = before[1:]
        for a in range(arcs):
            arrived = previous[arc_sources[a]] + arc_weights[a]
            if arrived > best[arc_targets[a]]:
                best[arc_targets[a]], move[arc_targets[a]] = arrived, arc_moves[a]
        if own_columns:
            row = row[low:]
            for n in range(high - low):
                best[n] += row[n]
        else:
            columns = keys[low:]
            for n in range(high - low):
                best[n] += row[columns[n]]
        before, now = now, before

    node, total = -1, -np.inf
    for n in range(nodes):
        if before[n + 1] + ends[n] > total:
            node, total = n, before[n + 1] + ends[n]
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
