"""The HMM's emission scores, and how well a path's frames fit by them."""

import math
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.costs import SearchCosts
from aligncli.acoustic.encoder import Distance
from aligncli.acoustic.inventory import PAUSE, STATES, Group, Units
from aligncli.acoustic.model import Model
from aligncli.matching.graph import FILLER_KEY, FIRST_KEY, LONG_PAUSE_KEY
from aligncli.matching.paths import Path

MIN_POSTERIOR = 1e-6  # so that one freak frame cannot condemn a word


class FrameFits(NamedTuple):
    """For each frame of a path. `SegmentFits` has the means of the last three."""

    distance: np.ndarray  # to its key
    deficit: np.ndarray
    nll: np.ndarray
    pause_nll: np.ndarray


def emission_scores(
    model: Model, encoded: torch.Tensor, units: Units, distance: Distance
) -> torch.Tensor:
    """[frames, keys] for the units so far, in the columns that a `Graph` reads."""
    keys = model.encoder.keys(units)
    # Spare keys make room for the first columns, which saves a copy of the scores.
    keys = torch.cat([keys[:FIRST_KEY], keys])
    scores = model.encoder.scores(model.split(encoded)[0], keys, distance)
    return fill_first_columns(scores, units.group, model.config.costs)


def fill_first_columns(scores: torch.Tensor, group: Group, costs: SearchCosts) -> torch.Tensor:
    """Score the filler and the long pause, in place.

    Keys with context have no say, because which of them exist depends on the batch.
    """
    keys = scores[:, FIRST_KEY : FIRST_KEY + len(group.base_means)]
    pause = keys[:, PAUSE * STATES + STATES // 2] + costs.long_pause_gain
    scores[:, LONG_PAUSE_KEY] = pause
    scores[:, FILLER_KEY] = torch.maximum(
        keys.amax(1) - costs.filler_frame, pause - costs.filler_pause
    )
    return scores


def frame_fits(
    model: Model,
    scores: torch.Tensor,
    group: Group,
    rows: np.ndarray,
    path: Path,
    distance: Distance,
) -> FrameFits:
    """`rows` are the places of the path's frames in `scores`."""
    chosen = np.zeros((2, len(scores), 1), np.int64)
    chosen[:, rows, 0] = path.keys, group.base_columns[path.phones]
    keys, columns = torch.from_numpy(chosen).to(scores.device, non_blocking=True)
    monophones = scores[:, FIRST_KEY : FIRST_KEY + len(group.base_means)]
    best = monophones.amax(1)
    own = torch.where(keys[:, 0] < FIRST_KEY, best, scores.gather(1, keys)[:, 0])
    # Likelihoods against the best key's. Denormals would be slow, and exp is slower than exp2.
    likelihoods = (monophones - best[:, None]).clamp_(min=-30).mul_(math.log2(math.e)).exp2_()
    means = torch.from_numpy(group.base_means.T.copy()).to(scores.device, non_blocking=True)
    every, pause = likelihoods @ means.sum(0), likelihoods @ means[PAUSE]
    own_base = likelihoods.mul_(means.index_select(0, columns[:, 0])).sum(1)
    nll = -(torch.stack([own_base, pause]) / every + MIN_POSTERIOR).log()
    distances = own / -model.encoder.temperature(distance)
    return FrameFits(*torch.stack([distances, best - own, *nll]).cpu().numpy()[:, rows])
