"""The HMM's emission scores, and how well a path's frames fit by them."""

import numpy as np
import torch

from aligncli.acoustic.costs import SearchCosts
from aligncli.acoustic.encoder import Distance
from aligncli.acoustic.inventory import PAUSE, STATES, Group, Units
from aligncli.acoustic.model import Model
from aligncli.matching.graph import FILLER_KEY, FIRST_KEY, LONG_PAUSE_KEY
from aligncli.matching.paths import Path

MIN_POSTERIOR = 1e-6  # so that one freak frame cannot condemn a word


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
) -> np.ndarray:
    """[4, frames]: each frame's distance to its key, and then the last three of `PhoneFits`.

    `rows` are the places of the path's frames in `scores`.
    """
    chosen = np.zeros((2, len(scores), 1), np.int64)
    chosen[:, rows, 0] = path.keys, group.base_columns[path.phones]
    keys, columns = torch.from_numpy(chosen).to(scores.device, non_blocking=True)
    monophones = scores[:, FIRST_KEY : FIRST_KEY + len(group.base_means)]
    best = monophones.amax(1)
    own = torch.where(keys[:, 0] < FIRST_KEY, best, scores.gather(1, keys)[:, 0])
    # Each base phone's likelihood, against the best key's. Denormals would be slow.
    means = torch.from_numpy(group.base_means).to(scores.device, non_blocking=True)
    bases = (monophones - best[:, None]).clamp_(min=-30).exp_() @ means
    wanted = torch.stack([bases.gather(1, columns)[:, 0], bases[:, PAUSE]])
    nll = -(wanted / bases.sum(1) + MIN_POSTERIOR).log()
    distances = own / -model.encoder.temperature(distance)
    return torch.stack([distances, best - own, *nll]).cpu().numpy()[:, rows]
