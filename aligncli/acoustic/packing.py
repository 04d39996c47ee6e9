"""A batch as one long sequence, so that nothing is spent on padding to the longest."""

from collections.abc import Sequence

import torch

from aligncli.acoustic.encoder import STRIDE
from aligncli.acoustic.features import SUBFRAMES

Span = tuple[int, int]

# torch prepares its convolutions for each new length, which takes as long as running them, so
# lengths are rounded up: by the step, or so that there are only so many in an octave. Below the
# minimum it uses other kernels, which round differently.
LENGTH_STEP, LENGTHS_IN_OCTAVE, MIN_LENGTH = 128, 16, 512


def frame_spans(frame_counts: Sequence[int], gap: int) -> tuple[list[Span], int]:
    """Where each utterance lies, and the frames in all.

    With a gap as long as the receptive field, the network sees only zeros beyond an utterance's
    ends, whatever its batch. Each starts on a multiple of the stride for the same reason.
    """
    spans, end = [], 0
    for count in [*frame_counts, 0]:
        start = end + gap + -(end + gap) % STRIDE
        end = start + count
        spans.append((start, end))
    step = max(LENGTH_STEP, 2 ** (end.bit_length() - 1) // LENGTHS_IN_OCTAVE)
    return spans[:-1], max(MIN_LENGTH, end + -end % step)


def pack(mels: Sequence[torch.Tensor], spans: Sequence[Span], frames: int) -> torch.Tensor:
    """Mels [subframes, bands], each at its span of frames, with zeros between."""
    parts, end = [], 0
    for part, (start, stop) in zip([*mels, mels[0][:0]], [*spans, (frames, frames)], strict=True):
        parts += [part.new_zeros((start - end) * SUBFRAMES, part.shape[1]), part]
        end = stop
    return torch.cat(parts)
