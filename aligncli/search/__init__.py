"""Monotonic alignment search: one interface over the CPU and CUDA kernels."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec

import torch

from aligncli.search import cpu
from aligncli.search.lattice import Lattice

__all__ = ["Lattice", "best_paths", "has_cuda_kernel", "mas"]


@cache
def has_cuda_kernel() -> bool:
    """Whether the `cuda` extra is installed."""
    return find_spec("numba_cuda") is not None


def best_paths(
    scores: torch.Tensor,
    spans: Sequence[tuple[int, int]],
    lattices: Sequence[Lattice],
    threads: int = 1,
) -> torch.Tensor:
    """The node of each frame on the best path through its lattice, on the scores' device.

    `scores` is [frames, keys], and each lattice has a non-empty span of those frames. Frames
    outside every span, or in one that is too short for its lattice, get -1.
    """
    table = scores.detach().float().contiguous()
    if table.is_cuda and has_cuda_kernel():
        from aligncli.search import cuda

        return cuda.best_paths(table, spans, lattices)
    return cpu.best_paths(table.cpu(), spans, lattices, threads).to(scores.device)


def mas(
    scores: torch.Tensor,
    frame_counts: torch.Tensor | Sequence[int],
    token_counts: torch.Tensor | Sequence[int],
) -> torch.Tensor:
    """Durations [batch, tokens] of the best monotonic paths through [batch, frames, tokens].

    Every token gets at least one frame; padding gets none and its scores are never read.
    """
    batch, frames, tokens = scores.shape
    lengths, sizes = (torch.as_tensor(x).tolist() for x in (frame_counts, token_counts))
    if not len(lengths) == len(sizes) == batch:
        raise ValueError(f"expected {batch} frame counts and {batch} token counts")
    for item, (length, size) in enumerate(zip(lengths, sizes, strict=True)):
        if not (1 <= size <= min(length, tokens) and length <= frames):
            raise ValueError(
                f"item {item}: cannot align {size} tokens to {length} frames "
                f"in scores of {frames} frames by {tokens} tokens"
            )
    if not batch:
        return scores.new_zeros((0, tokens), dtype=torch.long)
    durations = _durations(scores.detach().float().contiguous(), lengths, sizes)
    if 0 in durations[:, 0].tolist():
        raise ValueError("an item has no path with a finite score")
    return durations


def _durations(scores: torch.Tensor, lengths: list[int], sizes: list[int]) -> torch.Tensor:
    """An item with no path gets only zeros."""
    batch, frames, tokens = scores.shape
    if scores.is_cuda and has_cuda_kernel():
        from aligncli.search import cuda

        if tokens <= cuda.MAX_THREADS:
            return cuda.chain_durations(scores, lengths, sizes)
    spans = [(item * frames, item * frames + length) for item, length in enumerate(lengths)]
    chains = [Lattice.chain(size) for size in sizes]
    paths = best_paths(scores.flatten(0, 1), spans, chains, torch.get_num_threads())
    columns = paths.view(batch, frames).long() + 1  # column 0 collects the padding
    durations = columns.new_zeros(batch, tokens + 1)
    return durations.scatter_add_(1, columns, torch.ones_like(columns))[:, 1:].contiguous()
