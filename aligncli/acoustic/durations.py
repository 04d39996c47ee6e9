"""The duration model: how long each phone usually lasts, and how it is shared among its states."""

import math

import numpy as np
import torch
from torch import nn

from aligncli.acoustic.inventory import PAUSE, STATES

EDGE_STATE = 3  # frames that a phone's first and last state take at most
USUAL_FRAMES = 7  # of a phone that nothing is known about
PHRASE_PAUSE = 10  # frames: a shorter pause ends no phrase
PLACES = MEDIAL, INITIAL, PENULTIMATE, FINAL = range(4)  # of a phone in its phrase
PRIOR_COUNT = 20  # how many phones a mean that was learned before is worth


class DurationModel(nn.Module):
    """Log-normal. The mean log of a phone's frames is its own term, plus one for its place."""

    by_phone: torch.Tensor
    by_place: torch.Tensor

    def __init__(self, phones: int) -> None:
        super().__init__()
        self.register_buffer("by_phone", torch.full([phones], math.log(USUAL_FRAMES)))
        self.register_buffer("by_place", torch.zeros(len(PLACES)))

    def means(self, phones: np.ndarray, places: np.ndarray) -> np.ndarray:
        return self.by_phone.cpu().numpy()[phones] + self.by_place.cpu().numpy()[places]

    def fit(self, phones: np.ndarray, places: np.ndarray, frames: np.ndarray) -> None:
        """Least squares, one term at a time. A phone that is rare here keeps the mean it had."""
        logs = np.log(frames.clip(STATES - 1))
        for terms, which in (self.by_place, places), (self.by_phone, phones):
            errors = np.bincount(which, logs - self.means(phones, places), len(terms))
            terms += torch.from_numpy(errors / (np.bincount(which, None, len(terms)) + PRIOR_COUNT))


def phrase_places(phones: np.ndarray, frames: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For the segments of utterances in a row, with `bounds` as the edges between those."""
    stops = (phones == PAUSE) & (frames > PHRASE_PAUSE)
    outer = np.r_[bounds[:-1], bounds[1:] - 1]
    stops[outer] = phones[outer] == PAUSE
    owners = np.arange(len(bounds) - 1).repeat(np.diff(bounds))
    places, at = np.full(len(phones), MEDIAL), np.flatnonzero(stops)
    for place, offset in (INITIAL, 1), (PENULTIMATE, -2), (FINAL, -1):
        others = (at + offset).clip(0, len(phones) - 1)
        places[others[(owners[others] == owners[at]) & (others == at + offset)]] = place
    return places


def frame_states(edges: np.ndarray, frames: int) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's segment, and its state in that."""
    middles = np.arange(frames) + 0.5
    segments = (np.searchsorted(edges, middles) - 1).clip(0, len(edges) - 2)
    start, end = edges[segments], edges[segments + 1]
    edge = np.minimum((end - start) / STATES, EDGE_STATE)
    return segments, (middles > start + edge).astype(np.int64) + (middles > end - edge)
