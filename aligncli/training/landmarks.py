"""Moves boundaries to where the spectrum changes, as a phonetician reading it would.

A search puts a boundary wherever its states happened to settle, often 10 to 50 ms from the change.
Here each goes to the moment at which the spectrum is halfway from the sound before to the sound
after. That needs no knowledge of the language, and gives the networks labels to learn from.
"""

from typing import NamedTuple

import numpy as np

from aligncli.acoustic.features import SUBFRAMES
from aligncli.acoustic.inventory import PAUSE, Inventory
from aligncli.matching.refinement import shift_edges


class View(NamedTuple):
    """How the sound on each side of a boundary is described."""

    reach: int  # steps, at most
    share: float  # of its segment, at most
    compression: float  # an exponent of power; a higher one cares less for what is faint
    lean: float  # short of halfway, on the quieter side


BETWEEN_PHONES = View(10, 0.45, 0.2, 0.1)  # a transition belongs to the louder sound
BESIDE_PAUSE = View(60, 1.0, 0.4, 0.0)  # the whole phone, or its echo and breath would pass for it


class Landmarks:
    def __init__(self, inventory: Inventory) -> None:
        pass

    def __call__(self, mels: np.ndarray, edges: np.ndarray, phones: np.ndarray) -> np.ndarray:
        return landmarks(mels, edges, phones)


def landmarks(mels: np.ndarray, edges: np.ndarray, phones: np.ndarray) -> np.ndarray:
    """Edges [segments + 1], in frames, for mels [steps, bands].

    The audio is taken to lie between two pauses, so a phone at either end can draw back from it.
    """
    margin = BESIDE_PAUSE.reach
    silence = np.quantile(mels[::4], 0.05, axis=0, keepdims=True).repeat(margin, 0)
    mels, phones = np.concatenate([silence, mels, silence]), np.r_[PAUSE, phones, PAUSE]
    steps = np.r_[0, margin + edges * SUBFRAMES, len(mels)]
    lengths, pauses = np.diff(steps), (phones[:-1] == PAUSE) + (phones[1:] == PAUSE).astype(int)
    shifts = np.zeros(len(edges))
    for count, view in enumerate([BETWEEN_PHONES, BESIDE_PAUSE]):
        at = np.flatnonzero(pauses == count)
        shifts[at] = _shifts(mels, steps[at + 1], lengths[at], lengths[at + 1], view)
    padded = shift_edges(steps / SUBFRAMES, shifts / SUBFRAMES)
    return (padded[1:-1] - margin / SUBFRAMES).clip(edges[0], edges[-1])


def _shifts(
    mels: np.ndarray, edges: np.ndarray, left: np.ndarray, right: np.ndarray, view: View
) -> np.ndarray:
    """In steps, for boundaries with segments of those lengths on their left and right."""
    steps = np.rint(edges[:, None]).astype(int) + np.arange(-view.reach, view.reach)
    offsets = steps + 0.5 - edges[:, None]
    spectra = np.exp(4 * view.compression * mels[steps.clip(0, len(mels) - 1)])

    def side(lengths: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Its mean spectrum, and the steps that are not beyond it."""
        far = (lengths[:, None] * view.share).clip(max=view.reach)
        weights = (np.minimum(distances + 0.5, far) - (distances - 0.5).clip(0)).clip(0) / far
        return weights[:, None].astype(np.float32) @ spectra, distances < far

    (before, not_early), (after, not_late) = side(left, -offsets), side(right, offsets)
    change = (after - before).swapaxes(1, 2)
    progress = ((spectra - before) @ change)[..., 0] / (np.square(change).sum(1) + 1e-12)
    rising = change.sum(1) / (np.abs(change).sum(1) + 1e-12)
    short = 0.5 - view.lean * rising - progress

    # The last step before the change is the one that best parts the short steps from the others.
    inside = not_early & not_late
    parted = np.where(inside, short.clip(-0.5, 0.5), 0).cumsum(1)
    last, rows = np.where(inside, parted, -np.inf)[:, :-1].argmax(1), np.arange(len(steps))
    fall = (short[rows, last] - short[rows, last + 1]).clip(1e-6)
    shifts = offsets[rows, last] + (short[rows, last] / fall).clip(0, 1)
    return np.where(inside.any(1), shifts, 0)
