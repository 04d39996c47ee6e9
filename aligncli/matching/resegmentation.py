"""A second search, which keeps a path's phones and moves their edges to likelier durations.

The first search lets a phone last any time for free, so where noise hides one it gets three frames
or thirty. This one is semi-Markov: it scores whole phones, with the duration model. That takes more
work for each edge, so it looks only near the first path.
"""

import numpy as np
import torch

from aligncli.acoustic.durations import EDGE_STATE, frame_states, phrase_places
from aligncli.acoustic.inventory import PAUSE, STATES
from aligncli.acoustic.model import Model
from aligncli.compiled import kernel
from aligncli.matching.graph import FIRST_KEY
from aligncli.matching.paths import Path

REACH = 25  # frames that an edge can move, either way
HELD = 1.0  # a phone whose log length is this far over its mean is being held, for any time
FAR = 15  # frames from an edge, at which another place for it is a rival
SURE = 300.0  # the margin of an edge that has no rival


def resegment(
    model: Model, scores: torch.Tensor, rows: np.ndarray, path: Path, bounds: np.ndarray
) -> tuple[Path, np.ndarray]:
    """The new path, and each edge's *margin*: how much less its best rival scores.

    The utterances are in a row. `bounds` are the edges between them, which stay, as a filler's do.
    `rows` are the places of the path's frames in `scores`.
    """
    indices, phones, edges = path.segments()
    keys = path.keys[edges[:-1]]
    has_states = keys >= FIRST_KEY
    keys -= (keys - FIRST_KEY) % STATES * has_states
    columns = keys[:, None] + np.arange(STATES) * has_states[:, None]
    reach = np.r_[0, REACH * (has_states[:-1] & has_states[1:]), 0]
    reach[bounds] = 0
    means = model.durations.means(phones, phrase_places(phones, np.diff(edges), bounds))
    weights = (phones != PAUSE) * np.float32(model.config.costs.duration)
    totals = max_marginals(scores.cpu().numpy(), rows, columns, edges, reach, means, weights)

    places = np.arange(2 * REACH + 1)
    best = totals.argmax(1)
    is_rival = (np.abs(places - places[:, None]) >= FAR)[best]
    margins = totals.max(1) - np.where(is_rival, totals, -np.inf).max(1)
    # Where two paths tie, one edge may come from each.
    least = np.r_[0, np.diff(edges).clip(max=STATES).cumsum()]
    edges = least + np.maximum.accumulate(edges + best - REACH - least)

    segments, states = frame_states(edges, len(rows))
    opens = np.zeros(len(rows), bool)
    opens[edges[:-1]] = True
    path = Path(indices[segments], phones[segments], columns[segments, states], opens)
    return path, margins.clip(max=SURE)


def max_marginals(
    scores: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    edges: np.ndarray,
    reach: np.ndarray,
    means: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """[edges, shifts from -REACH to REACH]: the best score of all with that edge there.

    Each row is out by a constant. A segment's states read their `columns` in the frames that
    `frame_states` gives them. It pays its weight times the square of its log length's distance
    from its mean, up to HELD, and keeps a frame for each state if it had that.
    """
    given = rows, columns, edges, reach, means, weights
    mirrored = rows, columns, len(rows) - edges, reach, means, weights
    backward = _forward(scores, *(np.flip(array).copy() for array in mirrored))
    return _forward(scores, *given) + np.flip(backward)


@kernel
def _forward(
    scores: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    edges: np.ndarray,
    reach: np.ndarray,
    means: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """As `max_marginals`, for only the segments before each edge."""
    frames, width = len(rows), 2 * REACH + 1
    table = np.full((len(edges), width), -np.inf, np.float32)
    table[0, REACH] = 0
    before, arrived = np.empty(width, np.float32), np.empty(width, np.float32)
    sums, logs = np.empty((STATES, frames + 1), np.float32), np.empty(frames + 1, np.float32)
    for length in range(1, frames + 1):
        logs[length] = np.log(np.float32(length))
    low = high = 0  # the earliest and the latest start
    for at in range(len(columns)):
        least = min(STATES, edges[at + 1] - edges[at])
        first = max(edges[at + 1] - reach[at + 1], low + least)  # and the same for its end
        last = min(edges[at + 1] + reach[at + 1], frames)
        # Running sums from `low`, as differences that leave one term for each change of state.
        opening = middle = closing = np.float32(0)
        for t in range(last - low + 1):
            sums[0, t], sums[1, t], sums[2, t] = opening - middle, middle - closing, closing
            if t <= high - low:
                before[t] = table[at, low + t - edges[at] + REACH] - opening
            if low + t < last:
                row = rows[low + t]
                opening += scores[row, columns[at, 0]]
                middle += scores[row, columns[at, 1]]
                closing += scores[row, columns[at, 2]]
        for t in range(width):
            arrived[t] = -np.inf
        for length in range(max(least, first - high), last - low + 1):
            edge = min((length + 1) // STATES, EDGE_STATE)
            cost = np.float32(weights[at] * min(logs[length] - means[at], HELD) ** 2)
            start = max(low, first - length) - low
            # Unsigned indices vectorise.
            s, e = np.uint64(start), np.uint64(start + low + length - first)
            a, b = np.uint64(start + edge), np.uint64(start + length - edge)
            for i in range(np.uint64(min(high, last - length) - low - start + 1)):
                total = before[s + i] + sums[0, a + i] + sums[1, b + i] - cost
                arrived[e + i] = max(arrived[e + i], total)
        # From that of the first path's edge, so that no utterance's rounding depends on another's.
        own = arrived[edges[at + 1] - first] + sums[2, edges[at + 1] - low]
        for end in range(first, last + 1):
            total = arrived[end - first] + sums[2, end - low]
            table[at + 1, end - edges[at + 1] + REACH] = total - own
        low, high = first, last
    return table
