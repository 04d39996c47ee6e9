"""Monotonic alignment search on a GPU: a block per utterance, its threads shared among the nodes.

It makes the same comparisons in the same order as the CPU kernel, so the paths are equal.
"""

# numba's stubs describe how its intrinsics are made, not how a kernel calls them.
# mypy: disable-error-code="call-overload, call-arg"

import math
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from numba import cuda

from aligncli.search.cpu import ADVANCE, FIRST_ARC, STAY
from aligncli.search.lattice import Lattice

WARP, MAX_THREADS = 32, 1024
# numba warns of every launch with under 128 blocks, and a batch rarely has so many utterances.
warnings.filterwarnings("ignore", "(?s).*Grid size .* GPU under-utilization")


def best_paths(
    scores: torch.Tensor, spans: Sequence[tuple[int, int]], lattices: Sequence[Lattice]
) -> torch.Tensor:
    arguments = kernel_arguments(scores, spans, lattices)
    widest = max(len(lattice.keys) for lattice in lattices)
    threads = min(MAX_THREADS, WARP * math.ceil(widest / WARP))
    # Tensors on the CPU get here only in numba's simulator.
    with cuda.gpus[scores.device.index] if scores.is_cuda else nullcontext():
        stream, views = 0, []
        if scores.is_cuda:  # torch's own stream keeps the kernel in order with torch's work
            stream = cuda.external_stream(torch.cuda.current_stream(scores.device).cuda_stream)
        for tensor in arguments:
            views.append(
                cuda.as_cuda_array(tensor, sync=False) if scores.is_cuda else tensor.numpy()
            )
        _kernel[len(lattices), threads, stream](*views)
    return arguments[1]


def kernel_arguments(
    scores: torch.Tensor, spans: Sequence[tuple[int, int]], lattices: Sequence[Lattice]
) -> list[torch.Tensor]:
    """The lattices laid end to end on the scores' device, with room for the kernel's work."""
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
        np.append(joined.arc_sources, 0).astype(np.int32),  # never empty, so it has an address
        np.append(joined.arc_weights, 0).astype(np.float32),
    ]
    return [
        scores,
        scores.new_full((len(scores),), -1, dtype=torch.int32),
        scores.new_empty((2, first_nodes[-1])),
        scores.new_empty(first_moves[-1], dtype=torch.uint8),
        *(torch.from_numpy(table).to(scores.device) for table in tables),
    ]


def search_block(
    scores: Any,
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
    item = items[cuda.blockIdx.x]
    first_frame, frames, first, nodes, first_move = item[0], item[1], item[2], item[3], item[4]
    for n in range(first + cuda.threadIdx.x, first + nodes, cuda.blockDim.x):
        totals[0, n] = starts[n] + scores[first_frame, keys[n]]
    cuda.syncthreads()

    for t in range(1, frames):
        before, now = (t - 1) & 1, t & 1
        for n in range(first + cuda.threadIdx.x, first + nodes, cuda.blockDim.x):
            best, move = totals[before, n], STAY
            if n > first and totals[before, n - 1] + advances[n] > best:
                best, move = totals[before, n - 1] + advances[n], ADVANCE
            score = scores[first_frame + t, keys[n]]
            best += score
            for a in range(first_arcs[n], first_arcs[n + 1]):
                arrived = totals[before, first + arc_sources[a]] + arc_weights[a] + score
                if arrived > best:
                    best, move = arrived, FIRST_ARC + a - first_arcs[n]
            totals[now, n] = best
            moves[first_move + t * nodes + n - first] = move
        cuda.syncthreads()

    if cuda.threadIdx.x > 0:
        return
    node, total = -1, -math.inf
    for n in range(first, first + nodes):
        if totals[(frames - 1) & 1, n] + ends[n] > total:
            node, total = n - first, totals[(frames - 1) & 1, n] + ends[n]
    if node < 0:
        return
    for t in range(frames - 1, 0, -1):
        paths[first_frame + t] = node
        last = moves[first_move + t * nodes + node]
        if last >= FIRST_ARC:
            node = arc_sources[first_arcs[first + node] + last - FIRST_ARC]
        elif last == ADVANCE:
            node -= 1
    paths[first_frame] = node


_kernel = cuda.jit(search_block)
