"""Makes examples of a usable length from long recordings."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import torch

from aligncli.acoustic.encoder import STRIDE
from aligncli.acoustic.inventory import Units
from aligncli.acoustic.mels import FRAME_RATE
from aligncli.matching.cutting import Cutter
from aligncli.matching.graph import least_frames
from aligncli.training.examples import LONGEST_EXAMPLE, Example, Examples

END = 45 * FRAME_RATE


def ends(example: Example) -> list[Example]:
    """Its beginning and its end, which can teach before anything is known about where to cut.

    Each gets its share of the words, which is a little wrong only on the side that was cut.
    """
    if example.frames <= 1.5 * END:
        return [example]
    needs = np.cumsum([least_frames(word) for word in example.words])
    share = needs[-1] * END / example.frames
    first, last = np.searchsorted(needs, [share, needs[-1] - share])
    return [
        replace(example, end=example.start + END, words=example.words[: first + 1]),
        replace(example, start=example.end - END, words=example.words[last:]),
    ]


def pieces(
    example: Example,
    examples: Examples,
    units: Callable[[], Units],
    scores: Callable[[torch.Tensor, Units], torch.Tensor],
) -> Iterator[Example]:
    """Cut it wherever `scores` of mels lead. Pieces that cannot be aligned are left out."""

    def part(frames: range) -> Example:
        return replace(example, start=example.start + frames.start, end=example.start + frames.stop)

    def scores_of(frames: range, known: Units) -> torch.Tensor:
        return scores(examples.mels(part(frames)), known)

    for piece in Cutter(example.frames, example.words, units, scores_of).pieces(
        longest=LONGEST_EXAMPLE
    ):
        words = [example.words[index] for index in piece.words]
        if any(words) and sum(map(least_frames, words)) <= len(piece.frames):
            # On the stride, a piece is heard as `align` hears it within the whole.
            start = piece.frames.start - piece.frames.start % STRIDE
            yield replace(part(range(start, piece.frames.stop)), words=words)
