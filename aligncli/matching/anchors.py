"""Places in a long recording where it is beyond doubt which word begins.

The sounds that were heard, with no transcript in mind, are searched for short runs that the
transcript also has. The longest chain of such matches that goes forward in both is the reading.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from aligncli.acoustic.inventory import PAUSE

RUN = 5  # sounds in a match
CANDIDATES = 32  # places tried for a run that the transcript has many times
SUPPORT = 6  # matches on each side of an anchor that must agree with it


class Anchors(NamedTuple):
    frames: np.ndarray
    words: np.ndarray  # the word that begins there
    pauses: np.ndarray  # how many frames lie between it and the word before


NO_ANCHORS = Anchors(*np.zeros((3, 0), np.int64))


def find_anchors(frame_sounds: np.ndarray, words: Sequence[Sequence[int]]) -> Anchors:
    """From each frame's likeliest sound, and each word's sounds."""
    heard, starts, ends = _heard_sounds(frame_sounds)
    written = np.fromiter((sound for word in words for sound in word), np.int64)
    if min(len(heard), len(written)) < RUN:
        return NO_ANCHORS
    at_heard, at_written = _supported(*_chain(_hashes(heard), _hashes(written)))

    # A match whose middle is a word's beginning ties down both sides of that boundary.
    begins = np.full(len(written) + 1, -1)
    begins[np.cumsum([len(word) for word in words])[:-1]] = np.arange(1, len(words))
    at_heard, word = at_heard + RUN // 2, begins[at_written + RUN // 2]
    at_heard, word = at_heard[word > 0], word[word > 0]
    before, after = ends[at_heard - 1], starts[at_heard]
    return Anchors((before + after) // 2, word, after - before)


def _heard_sounds(frame_sounds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sound that lasts, with its first frame and its end."""
    starts = np.flatnonzero(np.diff(frame_sounds, prepend=-1))
    ends = np.append(starts[1:], len(frame_sounds))
    lasting = (ends - starts > 1) & (frame_sounds[starts] != PAUSE)
    sounds, starts, ends = (
        frame_sounds[starts[lasting]].astype(np.int64),
        starts[lasting],
        ends[lasting],
    )
    new = np.diff(sounds, prepend=-1, append=-1) != 0
    return sounds[new[:-1]], starts[new[:-1]], ends[new[1:]]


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


@njit(nogil=True, cache=True)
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


def _supported(at_heard: np.ndarray, at_written: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Drop matches near a jump in either sequence: chance ones, or the edges of a passage."""
    heard, written = np.diff(at_heard), np.diff(at_written)
    jumps = (np.abs(heard - written) > 3 + 0.3 * np.minimum(heard, written)) | (heard > 100)
    so_far, span = np.append(0, jumps.cumsum()), 2 * SUPPORT
    steady = SUPPORT + np.flatnonzero(so_far[span:] == so_far[:-span])
    return at_heard[steady], at_written[steady]
