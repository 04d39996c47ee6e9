"""Moves boundaries to where the spectrum changes, as a phonetician reading it would.

A search puts a boundary wherever its states happened to settle, often 10 to 50 ms from the change.
Here each goes to the moment at which the spectrum is halfway from the sound before to the sound
after. That needs no knowledge of the language, and gives the networks labels to learn from.
"""

import numpy as np

from aligncli.acoustic.inventory import PAUSE
from aligncli.acoustic.mels import STEPS_PER_FRAME
from aligncli.matching.matcher import moved

REACH, PAUSE_REACH = 10, 24  # steps on each side that describe its sound
SHARE = 0.45  # of a phone, at most
COMPRESSION = 0.2  # an exponent of power, between what the ear hears and the waveform shows
LEAN = 0.1  # short of halfway, on the quieter side: a transition belongs to the louder sound


def landmarks(mels: np.ndarray, edges: np.ndarray, phones: np.ndarray) -> np.ndarray:
    """Edges [segments + 1], in frames, for mels [steps, bands]."""
    return moved(edges, _shifts(mels, edges * STEPS_PER_FRAME, phones) / STEPS_PER_FRAME)


def _shifts(mels: np.ndarray, edges: np.ndarray, phones: np.ndarray) -> np.ndarray:
    by_pause = (phones[:-1] == PAUSE) | (phones[1:] == PAUSE)
    steps = np.rint(edges[1:-1, None]).astype(int) + np.arange(-PAUSE_REACH, PAUSE_REACH)
    offsets = steps + 0.5 - edges[1:-1, None]
    spectra = np.exp(4 * COMPRESSION * mels)[steps.clip(0, len(mels) - 1)]

    def side(lengths: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        far = np.where(by_pause, lengths.clip(max=PAUSE_REACH), (lengths * SHARE).clip(max=REACH))
        weights = (np.minimum(distances + 0.5, far[:, None]) - (distances - 0.5).clip(0)).clip(0)
        return (weights / far[:, None])[:, None].astype(np.float32) @ spectra, distances < far[
            :, None
        ]

    lengths = np.diff(edges)
    (before, not_early), (after, not_late) = (
        side(lengths[:-1], -offsets),
        side(lengths[1:], offsets),
    )
    change = (after - before).swapaxes(1, 2)
    progress = ((spectra - before) @ change)[..., 0] / (np.square(change).sum(1) + 1e-12)
    rising = change.sum(1) / (np.abs(change).sum(1) + 1e-12)
    short = 0.5 - LEAN * rising - progress

    # The last step before the change is the one that best parts the short steps from the others.
    inside = not_early & not_late
    parted = np.where(inside, short.clip(-0.5, 0.5), 0).cumsum(1)
    last, rows = np.where(inside, parted, -np.inf)[:, :-1].argmax(1), np.arange(len(steps))
    fall = (short[rows, last] - short[rows, last + 1]).clip(1e-6)
    shifts = offsets[rows, last] + (short[rows, last] / fall).clip(0, 1)
    return np.where(inside.any(1), shifts, 0)
