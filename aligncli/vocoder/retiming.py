"""Gives doubtful words natural durations, so that a wrong word can be heard for what it is.

A wrong word's phones are not in the audio, so the search squeezes some of them to a few
milliseconds and stretches others. Spoken like that, the word is mush.
"""

from dataclasses import replace

import numpy as np

from aligncli.alignment import Alignment
from aligncli.text.ipa import manner

# Round figures for read speech, in seconds. A vowel's is for one that has no stress digit.
_TYPICAL = {
    "vowel": 0.09, "stop": 0.08, "affricate": 0.12, "fricative": 0.1,
    "nasal": 0.065, "liquid": 0.07, "glide": 0.07,
}  # fmt: skip
_BY_STRESS = {"0": 0.06, "1": 0.115, "2": 0.115}
# A word that needs more room takes it from this many seconds on each side, which are then spoken
# at up to twice their speed. Beyond that, everything stays in step with the recording.
_BORROWED_FROM = 0.4


def retimed(alignment: Alignment) -> Alignment:
    edges = np.array([time for phone in alignment.phones for time in (phone.start, phone.end)])
    first = 0
    for word in alignment.words:
        stop = first + 2 * len(word.phones)
        if word.doubtful:
            durations = np.array([_typical(phone.label) for phone in word.phones])
            if word.phones and durations.all():  # and not a tag, or untranscribed sound
                _make_room(
                    edges, edges[first], edges[stop - 1], durations.sum(), alignment.duration
                )
                shares = np.repeat(durations.cumsum()[:-1] / durations.sum(), 2)
                edges[first + 1 : stop - 1] = np.interp(shares, [0, 1], edges[[first, stop - 1]])
        first = stop
    times = iter(edges.tolist())
    words = (
        replace(x, phones=tuple(y._replace(start=next(times), end=next(times)) for y in x.phones))
        for x in alignment.words
    )
    return replace(alignment, words=tuple(words))


def _typical(phone: str) -> float:
    """0 for a label that is no phone."""
    kind = manner(phone)
    return _BY_STRESS.get(phone[-1], _TYPICAL[kind]) if kind else 0.0


def _make_room(edges: np.ndarray, start: float, end: float, needed: float, duration: float) -> None:
    """Warp the times in `edges` so that `start` to `end` lasts nearer to `needed` seconds."""
    low, high = max(start - _BORROWED_FROM, 0), min(end + _BORROWED_FROM, duration)
    growth = max(needed - (end - start), 0) / 2
    wider = start - min(growth, (start - low) / 2), end + min(growth, (high - end) / 2)
    near = slice(*np.searchsorted(edges, [low, high]))
    edges[near] = np.interp(edges[near], [low, start, end, high], [low, *wider, high])
