"""The sum over all paths through a lattice, which training maximises."""

import numpy as np

from aligncli.compiled import summing_kernel
from aligncli.search.lattice import Lattice

SCORE_RANGE = 60.0  # below a frame's best score by more than this, keys count as equally bad
NEGLIGIBLE = 1e-280  # flushed to zero before it turns denormal, which is slow


def forward_sum(scores: np.ndarray, lattice: Lattice) -> tuple[float, np.ndarray]:
    """The log of the summed paths, and its gradient: each key's share of each frame.

    `scores` and the shares are [frames, keys]. With no path the result is -inf and zeros.
    """
    peaks = scores.max(axis=1, keepdims=True)
    likelihoods = np.exp(np.maximum(scores - peaks, -SCORE_RANGE), dtype=np.float32)
    weights = (lattice.starts, lattice.ends, lattice.advances, lattice.arc_weights)
    starts, ends, advances, arc_weights = (np.exp(w, dtype=np.float64) for w in weights)
    arcs = (lattice.arc_sources, lattice.arc_targets, arc_weights)
    total, shares = _forward_backward(likelihoods, lattice.keys, starts, ends, advances, *arcs)
    return total + float(peaks.sum(dtype=np.float64)), shares


@summing_kernel
def _forward_backward(
    likelihoods: np.ndarray,
    keys: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    advances: np.ndarray,
    arc_sources: np.ndarray,
    arc_targets: np.ndarray,
    arc_weights: np.ndarray,
) -> tuple[float, np.ndarray]:
    # Probabilities rescaled in every frame, not logarithms: no exponential per cell.
    frames, nodes = len(likelihoods), len(keys)
    shares = np.zeros(likelihoods.shape, np.float32)
    forward, total = np.empty((frames, nodes)), 0.0
    for t in range(frames):
        now = forward[t]
        if t == 0:
            now[:] = starts
        else:
            before = forward[t - 1]
            now[0] = before[0]
            for n in range(nodes - 1):
                now[n + 1] = before[n + 1] + before[n] * advances[n + 1]
            for a in range(len(arc_sources)):
                now[arc_targets[a]] += before[arc_sources[a]] * arc_weights[a]
        total += _emit(now, likelihoods[t], keys)
    ending = (forward[-1] * ends).sum()
    if ending == 0:
        return -np.inf, shares

    backward, after = ends.copy(), np.empty(nodes)
    for t in range(frames - 1, -1, -1):
        both, mass = forward[t], 0.0
        for n in range(nodes):
            both[n] *= backward[n]
            mass += both[n]
        if mass < NEGLIGIBLE:  # the two passes have lost each other
            return -np.inf, np.zeros_like(shares)
        for n in range(nodes):
            if both[n] > 1e-9 * mass:
                shares[t, keys[n]] += both[n] / mass
        after, backward = backward, after
        _emit(after, likelihoods[t], keys)
        backward[-1] = after[-1]
        for n in range(nodes - 1):
            backward[n] = after[n] + after[n + 1] * advances[n + 1]
        for a in range(len(arc_sources)):
            backward[arc_sources[a]] += after[arc_targets[a]] * arc_weights[a]
    return total + np.log(ending), shares


@summing_kernel
def _emit(mass: np.ndarray, likelihoods: np.ndarray, keys: np.ndarray) -> float:
    """Weigh the nodes by a frame's likelihoods, rescale them to sum to 1, and give the log sum."""
    total = 1e-300
    for n in range(len(mass)):
        mass[n] *= likelihoods[keys[n]]
        total += mass[n]
    for n in range(len(mass)):
        mass[n] = mass[n] / total if mass[n] > NEGLIGIBLE * total else 0.0
    return np.log(total)
