"""Monotonic alignment search on a GPU: a block per utterance, its threads shared among the nodes.

The kernels make the same comparisons in the same order as the CPU's, so the paths are equal. They
take addresses, not arrays: numba spends longer on an array argument than on a small search.
"""

# numba's stubs describe how its intrinsics are made, not how a kernel calls them.
# mypy: disable-error-code="call-overload, call-arg, operator"

import math
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from numba import cuda, float32, types

from aligncli.search.cpu import ADVANCE, FIRST_ARC, STAY
from aligncli.search.lattice import Lattice

WARP, MAX_THREADS = 32, 1024
TILE = 32  # frames of a chain whose scores are read at once, and whose moves share one integer
Argument = torch.Tensor | int
# numba warns of every launch with under 128 blocks, and a batch rarely has so many utterances.
warnings.filterwarnings("ignore", "(?s).*Grid size .* GPU under-utilization")


def best_paths(
    scores: torch.Tensor, spans: Sequence[tuple[int, int]], lattices: Sequence[Lattice]
) -> torch.Tensor:
    frames = np.array([end - start for start, end in spans])
    nodes = np.array([len(lattice.keys) for lattice in lattices])
    first_nodes, first_moves = np.r_[0, nodes.cumsum()], np.r_[0, (frames * nodes).cumsum()]
    items = np.c_[[start for start, _ in spans], frames, first_nodes[:-1], nodes, first_moves[:-1]]
    joined = Lattice(*map(np.concatenate, zip(*lattices, strict=True)))
    targets = joined.arc_targets + first_nodes[:-1].repeat([len(x.arc_targets) for x in lattices])
    tables = [
        items.astype(np.int64),
        joined.keys.astype(np.int32),
        joined.starts,
        joined.ends,
        joined.advances,
        np.searchsorted(targets, np.arange(first_nodes[-1] + 1)).astype(np.int32),
        joined.arc_sources.astype(np.int32),
        joined.arc_weights,
    ]
    paths = scores.new_full((len(scores),), -1, dtype=torch.int32)
    totals = scores.new_empty(2 * first_nodes[-1])
    moves = scores.new_empty(first_moves[-1], dtype=torch.uint8)
    uploaded = [torch.from_numpy(x).to(scores.device, non_blocking=True) for x in tables]
    arguments = scores, scores.shape[1], paths, totals, moves, *uploaded
    _launch(_search_lattice, len(lattices), int(nodes.max()), arguments)
    return paths


def chain_durations(
    scores: torch.Tensor, frame_counts: list[int], token_counts: list[int]
) -> torch.Tensor:
    """`mas` for at most `MAX_THREADS` tokens. An item with no path gets only zeros."""
    batch, frames, tokens = scores.shape
    counts = torch.tensor(frame_counts + token_counts).to(scores.device, non_blocking=True)
    moves = scores.new_empty((batch, math.ceil(frames / TILE), tokens), dtype=torch.long)
    durations = scores.new_empty((batch, tokens), dtype=torch.long)
    _launch(_search_chain, batch, tokens, (scores, frames, tokens, counts, moves, durations))
    return durations


def _launch(function: Callable, blocks: int, nodes: int, arguments: Sequence[Any]) -> None:
    threads, device = min(MAX_THREADS, WARP * math.ceil(nodes / WARP)), arguments[0].device
    if device.type == "cpu":  # only in numba's simulator
        flat = [x if isinstance(x, int) else x.view(-1).numpy() for x in arguments]
        return cuda.jit(function)[blocks, threads](*flat)
    with torch.cuda.device(device):
        kernel = _compiled(function, dtypes(arguments))
        # torch's own stream keeps the kernel in order with torch's work.
        stream = torch.cuda.current_stream().cuda_stream
        kernel[blocks, threads, stream and cuda.external_stream(stream)](
            *[x if isinstance(x, int) else x.data_ptr() for x in arguments]
        )


def dtypes(arguments: Sequence[Argument]) -> tuple[torch.dtype | None, ...]:
    return tuple([getattr(argument, "dtype", None) for argument in arguments])


def signature(kinds: Sequence[torch.dtype | None]) -> tuple[types.Type, ...]:
    """A pointer for each tensor."""
    names = [kind and str(kind).removeprefix("torch.") for kind in kinds]
    return tuple(types.CPointer(getattr(types, x)) if x else types.int64 for x in names)


@cache
def _compiled(function: Callable, kinds: tuple[torch.dtype | None, ...]) -> Any:
    try:
        return cuda.jit(signature(kinds), launch_bounds=MAX_THREADS, cache=True)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return cuda.jit(signature(kinds), launch_bounds=MAX_THREADS)(function)


def _search_lattice(
    scores: Any,
    columns: int,
    paths: Any,
    totals: Any,
    moves: Any,
    items: Any,
    keys: Any,
    starts: Any,
    ends: Any,
    advances: Any,
    first_arcs: Any,
    arc_sources: Any,
    arc_weights: Any,
) -> None:
    item = 5 * cuda.blockIdx.x
    first_frame, frames, first = items[item], items[item + 1], items[item + 2]
    nodes, first_move = items[item + 3], items[item + 4]
    # Node n's total is at 2 * n in even frames, and at 2 * n + 1 in odd ones.
    for n in range(first + cuda.threadIdx.x, first + nodes, cuda.blockDim.x):
        totals[2 * n] = starts[n] + scores[first_frame * columns + keys[n]]
    cuda.syncthreads()

    for t in range(1, frames):
        before, now = (t - 1) & 1, t & 1
        for n in range(first + cuda.threadIdx.x, first + nodes, cuda.blockDim.x):
            score = scores[(first_frame + t) * columns + keys[n]]
            best, move = totals[2 * n + before], STAY
            if n > first and totals[2 * (n - 1) + before] + advances[n] > best:
                best, move = totals[2 * (n - 1) + before] + advances[n], ADVANCE
            best += score
            for a in range(first_arcs[n], first_arcs[n + 1]):
                arrived = totals[2 * (first + arc_sources[a]) + before] + arc_weights[a] + score
                if arrived > best:
                    best, move = arrived, FIRST_ARC + a - first_arcs[n]
            totals[2 * n + now] = best
            moves[first_move + t * nodes + n - first] = move
        cuda.syncthreads()

    if cuda.threadIdx.x > 0:
        return
    node, total = -1, -math.inf
    for n in range(first, first + nodes):
        if totals[2 * n + ((frames - 1) & 1)] + ends[n] > total:
            node, total = n - first, totals[2 * n + ((frames - 1) & 1)] + ends[n]
    if node < 0:
        return
    for t in range(frames - 1, 0, -1):
        paths[first_frame + t] = node
        last = int(moves[first_move + t * nodes + node])
        if last >= FIRST_ARC:
            node = int(arc_sources[first_arcs[first + node] + last - FIRST_ARC])
        elif last == ADVANCE:
            node -= 1
    paths[first_frame] = node


def _search_chain(
    scores: Any, frames: int, tokens: int, counts: Any, moves: Any, durations: Any
) -> None:
    """A thread for each token. No step waits for the GPU's main memory, which is slow to answer."""
    item, n = cuda.blockIdx.x, cuda.threadIdx.x
    length, size = counts[item], counts[cuda.gridDim.x + item]
    column = item * frames * tokens + min(n, size - 1)
    first_move = item * ((frames + TILE - 1) // TILE) * tokens
    totals = cuda.shared.array((2, MAX_THREADS), float32)  # for even frames and for odd ones
    tile = cuda.local.array(TILE, float32)
    total = np.float32(0 if n == 0 else -math.inf)
    for first in range(0, length, TILE):
        for i in range(TILE):
            tile[i] = scores[column + min(first + i, length - 1) * tokens]
        advanced = 0  # a bit for each frame, the last one lowest
        for i in range(TILE):
            totals[i & 1, n] = total
            cuda.syncthreads()
            if first + i < length:
                if 0 < n <= first + i and totals[i & 1, n - 1] > total:
                    total, advanced = totals[i & 1, n - 1], advanced | 1 << (TILE - 1 - i)
                total += tile[i]
        if n < tokens:
            moves[first_move + first // TILE * tokens + n] = advanced
    if n < tokens:
        durations[item * tokens + n] = 0
    cuda.syncthreads()

    if n != size - 1 or not total > -math.inf:
        return
    token, end, t = size - 1, length, length - 1
    while token > 0:
        so_far = moves[first_move + t // TILE * tokens + token] >> (TILE - 1 - t % TILE)
        if so_far:  # its lowest bit is the frame in which the token began
            t -= cuda.ffs(so_far)
            durations[item * tokens + token] = end - (t + 1)
            token, end = token - 1, t + 1
        else:
            t -= t % TILE + 1
    durations[item * tokens] = end
