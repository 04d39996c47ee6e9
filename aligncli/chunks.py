"""Regroups a stream of arrays into overlapping chunks, so that no long signal is held whole."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

Array = TypeVar("Array", bound=Any)  # a NumPy array or a tensor, with time as its first axis


def rechunk(
    stream: Iterable[Array],
    size: int,
    context: int = 0,
    longest: int | None = None,
    concatenate: Callable[[list[Array]], Array] = np.concatenate,  # type: ignore[assignment]
) -> Iterator[tuple[Array, slice]]:
    """Chunks of `size` rows, each with up to `context` more rows on either side.

    The slice picks a chunk's own rows out of that. The last chunk takes what is left, which may
    be up to `longest` rows (by default `size`), and its slice has no end. For tensors, pass
    `torch.cat` as `concatenate`.
    """
    longest = longest or size
    pieces = iter(stream)
    held: list[Array] = []
    length = lead = 0
    while True:
        needed = lead + max(size + context, longest + 1)
        while length < needed and (piece := next(pieces, None)) is not None:
            held.append(piece)
            length += len(piece)
        if length <= lead:
            return
        rows = held[0] if len(held) == 1 else concatenate(held)
        if length <= lead + longest:
            yield rows, slice(lead, None)
            return
        yield rows[: lead + size + context], slice(lead, lead + size)
        end, lead = lead + size, min(context, lead + size)
        held, length = [rows[end - lead :]], length - (end - lead)
