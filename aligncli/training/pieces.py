"""Makes examples of a usable length from long recordings."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import torch

from aligncli.acoustic.inventory import Units
from aligncli.acoustic.mels import FRAME_RATE
from aligncli.matching.cutting import Cutter
from aligncli.matching.graph import least_frames
from aligncli.training.examples import Example, Examples
from aligncli.training.gaussians import SPARE_WORDS

LONGEST_EXAMPLE = 30 * FRAME_RATE
OPENING = 45 * FRAME_RATE


def opening(example: Example) -> Example:
    """Its beginning, which can be learned from before anything is known about where to cut."""
    if example.frames <= OPENING * SPARE_WORDS:
        return example
    count = round(len(example.words) * OPENING / example.frames * SPARE_WORDS)
    return replace(
        example, end=example.start + OPENING, words=example.words[:count], open_ended=True
    )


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
            yield replace(part(piece.frames), words=words)
