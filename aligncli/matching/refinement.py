"""Moves the search's boundaries to where the refiner puts them."""

from itertools import pairwise

import numpy as np
import torch

from aligncli.acoustic.inventory import PAUSE
from aligncli.acoustic.model import Model
from aligncli.matching.paths import Segments

MIN_SEGMENT = 0.5  # frames: one row of the spectrogram


def refine(
    model: Model, encoded: torch.Tensor, rows: np.ndarray, segments: Segments, bounds: np.ndarray
) -> list[np.ndarray]:
    """Each utterance's own edges, in fractional frames.

    The utterances' `segments` are in a row, `bounds` are the edges between them, and `rows` are
    their frames' places in `encoded`.
    """
    _, phones, edges = segments
    lengths = edges[1:] - edges[:-1]
    columns = np.stack([rows[edges[1:-1]], phones[:-1], phones[1:], lengths[:-1], lengths[1:]], 1)
    table = torch.from_numpy(columns).to(encoded.device, non_blocking=True)
    bases = model.encoder.bases[table[:, 1:3]]
    logits = model.refiner.logits(model.split(encoded)[1], table[:, 0], bases)
    shifts = model.refiner.median_shift(logits, table[:, 3:]) * (bases != PAUSE).any(1)
    found = shifts.cpu().numpy()
    return [
        shift_edges(edges[first : end + 1] - edges[first], found[first : end - 1])
        for first, end in pairwise(bounds.tolist())
    ]


def shift_edges(edges: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Shift the inner edges. Those that come too close, or cross, give way equally."""
    margins = MIN_SEGMENT * np.arange(len(edges))
    slack = edges - margins
    slack[1:-1] = (slack[1:-1] + shifts).clip(slack[0], slack[-1])
    pushed_on, pushed_back = np.maximum.accumulate(slack), np.minimum.accumulate(slack[::-1])[::-1]
    return (pushed_on + pushed_back) / 2 + margins
