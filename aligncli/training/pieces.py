"""Makes examples of a usable length from long recordings."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from aligncli.acoustic.encoder import STRIDE
from aligncli.acoustic.features import FRAME_RATE
from aligncli.acoustic.inventory import Units
from aligncli.acoustic.model import Model
from aligncli.matching.cutting import Cutter
from aligncli.matching.words import group_of, min_frames
from aligncli.training.cache import MAX_EXAMPLE, Example, FeatureCache

END = 45 * FRAME_RATE  # in longer, an even speaking rate would put words too far out


def ends(example: Example) -> list[Example]:
    """Its beginning and its end, to learn from before anything is known about where to cut.

    Each gets its share of the words, which is a little wrong only on the side that was cut.
    """
    if example.frames <= 1.5 * END:
        return [example]
    needs = np.cumsum([word.min_frames() for word in example.words])
    share = needs[-1] * END / example.frames
    first, last = np.searchsorted(needs, [share, needs[-1] - share])
    return [
        replace(example, end=example.start + END, words=example.words[: first + 1]),
        replace(example, start=example.end - END, words=example.words[last:]),
    ]


def pieces(
    example: Example,
    cache: FeatureCache,
    model: Model,
    scores: Callable[[torch.Tensor, Units], torch.Tensor],
) -> Iterator[Example]:
    """Cut it wherever `scores` of mels lead. Pieces that cannot be aligned are left out."""

    def part(frames: range) -> Example:
        return replace(example, start=example.start + frames.start, end=example.start + frames.stop)

    def scores_of(frames: range, known: Units) -> torch.Tensor:
        return scores(cache.mels(part(frames)), known)

    units = partial(model.encoder.units, group_of(example.words, model.inventory))
    cutter = Cutter(example.frames, example.words, model.config.costs, units, scores_of)
    for piece in cutter.pieces(longest=MAX_EXAMPLE):
        words = [example.words[index] for index in piece.words]
        if any(word.variants for word in words) and min_frames(words) <= len(piece.frames):
            # On the stride, a piece is encoded as `align` encodes it within the whole.
            start = piece.frames.start - piece.frames.start % STRIDE
            yield replace(part(range(start, piece.frames.stop)), words=words)
