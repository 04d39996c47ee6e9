"""Moments in a long recording at which it is fairly clear what word is being said.

A phone recogniser decodes the audio with no transcript, and its n-grams are looked up in the
transcript's phones. The longest chain of matches that goes forward in both gives the anchors.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.inventory import PAUSE, STATES, Group
from aligncli.compiled import kernel
from aligncli.matching.graph import FILLER_KEY, FIRST_KEY
from aligncli.search import best_paths
from aligncli.search.lattice import MAX_ARCS_INTO_NODE, Lattice

# Base phones in a match. Short n-grams survive recognition errors, and long ones are seldom chance.
ANCHOR_ORDER, LOCATING_ORDER = 4, 6
CANDIDATES = 32  # places tried for an n-gram that the transcript has many times
MUCH_LONGER = 4  # times the phones recognised: most of such a text cannot be in the audio


class Anchors(NamedTuple):
    frames: np.ndarray
    words: np.ndarray  # the word that seems to be under way there


def recognise(scores: torch.Tensor, group: Group) -> np.ndarray:
    """The base phone of each frame, from a phone loop."""
    phones = len(group.phones)
    nodes = best_paths(scores, [(0, len(scores))], [_phone_loop(phones)]).cpu().numpy()
    last_in_phone = np.maximum.accumulate(np.arange(len(nodes)) * (nodes < phones * STATES))
    return group.bases.astype(np.int16)[nodes[last_in_phone] // STATES]


def find_anchors(frame_bases: np.ndarray, words: Sequence[Sequence[int]]) -> Anchors:
    """From each frame's recognised base phone, and each word's base phones."""
    starts = np.flatnonzero(np.diff(frame_bases, prepend=-1))
    starts = starts[frame_bases[starts] != PAUSE]
    recognised = frame_bases[starts].astype(np.int64)
    written = np.fromiter((base for word in words for base in word), np.int64)
    indices = np.arange(len(words)).repeat([len(word) for word in words])
    if len(written) > MUCH_LONGER * len(recognised):
        part = _locate(recognised, written)
        written, indices = written[part], indices[part]
    at_recognised, at_written = _chain(recognised, written, ANCHOR_ORDER)
    middle = ANCHOR_ORDER // 2
    return Anchors(starts[at_recognised + middle], indices[at_written + middle])


def _locate(recognised: np.ndarray, written: np.ndarray) -> slice:
    """The part of a book that an excerpt comes from. In the whole, short n-grams match anywhere."""
    _, found = _chain(recognised, written, LOCATING_ORDER)
    near_another = np.diff(found) < len(recognised) / 2
    # Matches come in clusters where the text was read, and singly by chance.
    dense = (
        found[:-4][np.convolve(near_another, np.ones(4), "valid") == 4] if len(found) > 4 else []
    )
    if not len(dense):
        return slice(None)
    return slice(max(0, dense[0] - len(recognised)), dense[-1] + len(recognised))


@cache
def _phone_loop(phones: int) -> Lattice:
    """Every phone's states, and hub nodes that lead from the end of any to the start of any."""
    nodes = phones * STATES
    firsts, hubs = range(0, nodes, STATES), range(nodes, nodes + 1 + phones // MAX_ARCS_INTO_NODE)
    arcs = [(first + STATES - 1, hubs[n % len(hubs)], 0.0) for n, first in enumerate(firsts)]
    arcs += [(hub, first, 0.0) for hub in hubs for first in firsts]
    keys = [*range(FIRST_KEY, FIRST_KEY + nodes), *[FILLER_KEY] * len(hubs)]
    advances = [0 if node % STATES and node < nodes else -np.inf for node in range(len(keys))]
    anywhere = dict.fromkeys(range(nodes), 0.0)
    return Lattice.build(keys, anywhere, anywhere, advances, arcs)


def _ngrams(bases: np.ndarray, order: int) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(bases, order) @ 4099 ** np.arange(order)


def _chain(
    recognised: np.ndarray, written: np.ndarray, order: int
) -> tuple[np.ndarray, np.ndarray]:
    """Where each match of the longest chain begins, in both."""
    if min(len(recognised), len(written)) < order:
        return recognised[:0], written[:0]
    recognised, written = _ngrams(recognised, order), _ngrams(written, order)
    kinds, numbers = np.unique(np.concatenate([written, recognised]), return_inverse=True)
    # The transcript's n-grams by kind and then by place, so that one search finds the nearest.
    size, wanted = len(written), numbers[len(written) :] * len(written)
    index = np.sort(numbers[:size] * size + np.arange(size))
    first, last = np.searchsorted(index, wanted), np.searchsorted(index, wanted + size)
    nearest = np.searchsorted(index, wanted + np.arange(len(recognised)) * size // len(recognised))
    low = (nearest - CANDIDATES // 2).clip(first, np.maximum(first, last - CANDIDATES))
    counts = np.minimum(last - low, CANDIDATES)

    # Each n-gram's candidates go backwards, so that a rising chain takes at most one of them.
    at_recognised = np.arange(len(recognised), dtype=np.int32).repeat(counts)
    at_written = (
        index[(low + counts.cumsum() - 1).repeat(counts) - np.arange(len(at_recognised))] % size
    )
    chain = _longest_rising(at_written)
    return at_recognised[chain], at_written[chain]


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
