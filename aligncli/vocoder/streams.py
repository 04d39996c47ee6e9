"""Long signals as streams of [frames, features] blocks, so that memory stays bounded."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from aligncli.threads import ordered_map

CHUNK = 1000  # frames: enough to hide the overlap's cost


def overlapped(
    function: Callable[..., Tensor],
    *streams: Iterable[Tensor],
    context: int,
    chunk: int = CHUNK,
    threads: int = 1,
) -> Iterator[Tensor]:
    """`function` of the whole streams, worked out `chunk` frames at a time.

    This is exact if no output frame depends on input more than `context` frames away.
    The first stream sets the length; the others may be longer, even endless.
    """
    windows = zip(*(_windows(stream, context, chunk) for stream in streams), strict=False)
    results = ordered_map(lambda xs: function(*(x[: len(xs[0])] for x in xs)), windows, threads)
    for index, result in enumerate(results):
        yield result[min(context, index * chunk) :][:chunk]


def _windows(stream: Iterable[Tensor], context: int, chunk: int) -> Iterator[Tensor]:
    """Each chunk, with as much of `context` on either side as the stream has."""
    blocks, held, lead = iter(stream), torch.empty(0), 0
    while True:
        while len(held) < lead + chunk + context and (block := next(blocks, None)) is not None:
            held = torch.cat([held, block])
        if len(held) <= lead:
            return
        yield held[: lead + chunk + context]
        done, lead = lead + chunk, min(context, lead + chunk)
        held = held[done - lead :]


def framed(blocks: Iterable[np.ndarray], hop: int) -> Iterator[Tensor]:
    """Samples as rows of `hop`; the last row is filled up with zeros."""
    rest = np.empty(0, np.float32)
    for block in blocks:
        samples = np.concatenate([rest, block])
        whole, rest = np.split(samples, [len(samples) // hop * hop])
        yield torch.from_numpy(whole).view(-1, hop)
    if len(rest):
        yield torch.from_numpy(np.pad(rest, (0, hop - len(rest))))[None]


def noise(width: int) -> Iterator[Tensor]:
    """Endless white noise, always the same, so that a frame's depends only on its position."""
    random = np.random.default_rng(width)
    while True:
        yield torch.from_numpy(random.standard_normal((256, width), np.float32))
