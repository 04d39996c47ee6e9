"""Moments in a long recording at which it is fairly clear what word is being said.

The sounds that were heard, with no transcript in mind, are searched for short runs that the
transcript also has. The longest chain of such matches that goes forward in both is the reading.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.inventory import PAUSE, STATES, Inventory
from aligncli.compiled import kernel
from aligncli.matching.graph import ANY_SOUND, FIRST_KEY
from aligncli.search import best_paths
from aligncli.search.lattice import MAX_ARCS_INTO_NODE, Lattice

RUN = 4  # sounds in a match
CANDIDATES = 32  # places tried for a run that the transcript has many times


class Anchors(NamedTuple):
    frames: np.ndarray
    words: np.ndarray  # the word that seems to be under way there


def transcribe(scores: torch.Tensor, inventory: Inventory) -> np.ndarray:
    """The sound of each frame, by ear alone."""
    nodes = best_paths(scores, [(0, len(scores))], [_any_phones(len(inventory))]).cpu().numpy()
    last_in_phone = np.maximum.accumulate(np.arange(len(nodes)) * (nodes < len(inventory) * STATES))
    return np.array(inventory.sounds, np.int16)[nodes[last_in_phone] // STATES]


def find_anchors(frame_sounds: np.ndarray, words: Sequence[Sequence[int]]) -> Anchors:
    """From each frame's sound, and each word's sounds."""
    starts = np.flatnonzero(np.diff(frame_sounds, prepend=-1))
    starts = starts[frame_sounds[starts] != PAUSE]
    heard = frame_sounds[starts].astype(np.int64)
    written = np.fromiter((sound for word in words for sound in word), np.int64)
    if min(len(heard), len(written)) < RUN:
        return Anchors(starts[:0], starts[:0])
    at_heard, at_written = _chain(_hashes(heard), _hashes(written))
    owners = np.arange(len(words)).repeat([len(word) for word in words])
    return Anchors(starts[at_heard + RUN // 2], owners[at_written + RUN // 2])


@cache
def _any_phones(phones: int) -> Lattice:
    """Every phone's states, and hubs that lead from the end of any to the start of any."""
    nodes = phones * STATES
    firsts, hubs = range(0, nodes, STATES), range(nodes, nodes + 1 + phones // MAX_ARCS_INTO_NODE)
    arcs = [(first + STATES - 1, hubs[n % len(hubs)], 0.0) for n, first in enumerate(firsts)]
    arcs += [(hub, first, 0.0) for hub in hubs for first in firsts]
    keys = [*range(FIRST_KEY, FIRST_KEY + nodes), *[ANY_SOUND] * len(hubs)]
    advances = [0 if node % STATES and node < nodes else -np.inf for node in range(len(keys))]
    anywhere = dict.fromkeys(range(nodes), 0.0)
    return Lattice.build(keys, anywhere, anywhere, advances, arcs)


def _hashes(sounds: np.ndarray) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(sounds, RUN) @ 4099 ** np.arange(RUN)


def _chain(heard: np.ndarray, written: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kinds, numbers = np.unique(np.concatenate([written, heard]), return_inverse=True)
    # The transcript's runs by kind and then by place, so that one search finds the nearest.
    size, wanted = len(written), numbers[len(written) :] * len(written)
    index = np.sort(numbers[:size] * size + np.arange(size))
    first, last = np.searchsorted(index, wanted), np.searchsorted(index, wanted + size)
    nearest = np.searchsorted(index, wanted + np.arange(len(heard)) * size // len(heard))
    low = (nearest - CANDIDATES // 2).clip(first, np.maximum(first, last - CANDIDATES))
    counts = np.minimum(last - low, CANDIDATES)

    # Each run's candidates go backwards, so that a rising chain takes at most one of them.
    at_heard = np.arange(len(heard), dtype=np.int32).repeat(counts)
    at_written = index[(low + counts.cumsum() - 1).repeat(counts) - np.arange(len(at_heard))] % size
    chain = _longest_rising(at_written)
    return at_heard[chain], at_written[chain]


@kernel
def _longest_rising(values: np.ndarray) -> np.ndarray:
    """The indices of a longest strictly increasing subsequence, by patience sorting."""
    tops, previous, length = np.empty(len(values) + 1, np.int32), np.empty(len(values), np.int32), 0
    for at in range(len(values)):
        low, high = 0, length
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if values[tops[middle]] < values[at] else (low, middle)
        tops[low], previous[at], length = at, tops[max(low - 1, 0)], max(length, low + 1)
    for place in range(length - 1, 0, -1):
        tops[place - 1] = previous[tops[place]]
    return tops[:length]
