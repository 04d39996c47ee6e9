"""Long signals as streams of [frames, features] blocks, so that memory stays bounded."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from aligncli.chunks import rechunk
from aligncli.threads import ordered_map

CHUNK = 1000  # frames: ten times the longest context, so that little is computed twice


def overlapped(
    function: Callable[..., Tensor],
    *streams: Iterable[Tensor],
    context: int,
    chunk: int = CHUNK,
    threads: int = 1,
) -> Iterator[Tensor]:
    """`function` of the whole streams, computed `chunk` frames at a time.

    This is exact if no output frame depends on input more than `context` frames away.
    The first stream sets the length; the others may be longer, even endless.
    """

    def apply(chunks: tuple[tuple[Tensor, slice], ...]) -> Tensor:
        first, own = chunks[0]
        return function(*(frames[: len(first)] for frames, _ in chunks))[own]

    chunked = (rechunk(stream, chunk, context, concatenate=torch.cat) for stream in streams)
    return ordered_map(apply, zip(*chunked, strict=False), threads)


def framed(blocks: Iterable[np.ndarray], hop: int) -> Iterator[Tensor]:
    """Samples as rows of `hop`; the last row is filled up with zeros."""
    for samples, _ in rechunk(blocks, hop * CHUNK):
        yield torch.from_numpy(np.pad(samples, (0, -len(samples) % hop))).reshape(-1, hop)


def white_noise(width: int) -> Iterator[Tensor]:
    """An endless stream with a fixed seed, so that the same input gives the same output."""
    random = np.random.default_rng(width)
    while True:
        yield torch.from_numpy(random.standard_normal((256, width), np.float32))
