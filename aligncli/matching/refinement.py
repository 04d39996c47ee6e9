"""Moves the search's boundaries to where the refiner puts them."""

from collections.abc import Sequence

import numpy as np
import torch

from aligncli.acoustic.inventory import PAUSE
from aligncli.acoustic.model import Model
from aligncli.acoustic.packing import Span
from aligncli.matching.paths import Segments

MIN_SEGMENT = 0.5  # frames: one row of the spectrogram


def refine(
    model: Model, encoded: torch.Tensor, spans: Sequence[Span], utterances: Sequence[Segments]
) -> list[np.ndarray]:
    """Each utterance's edges, in fractional frames."""
    rows = []
    for (start, _), (_, phones, edges) in zip(spans, utterances, strict=True):
        lengths = edges[1:] - edges[:-1]
        columns = start + edges[1:-1], phones[:-1], phones[1:], lengths[:-1], lengths[1:]
        rows.append(np.stack(columns))
    table = torch.from_numpy(np.concatenate(rows, 1).T).to(encoded.device)
    bases = model.encoder.bases[table[:, 1:3]]
    logits = model.refiner.logits(model.split(encoded)[1], table[:, 0], bases)
    shifts = model.refiner.median_shift(logits, table[:, 3:]) * (bases != PAUSE).any(1)
    each = np.split(shifts.cpu().numpy(), np.cumsum([row.shape[1] for row in rows[:-1]]))
    return [shift_edges(x.edges, shift) for x, shift in zip(utterances, each, strict=True)]


def shift_edges(edges: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Shift the inner edges. Those that come too close, or cross, give way equally."""
    margins = MIN_SEGMENT * np.arange(len(edges))
    slack = edges - margins
    slack[1:-1] = (slack[1:-1] + shifts).clip(slack[0], slack[-1])
    pushed_on, pushed_back = np.maximum.accumulate(slack), np.minimum.accumulate(slack[::-1])[::-1]
    return (pushed_on + pushed_back) / 2 + margins
