"""From a path through a transcript's lattice to the stretches of time that it claims."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from aligncli.acoustic.inventory import PAUSE
from aligncli.matching.graph import ANY_SOUND, FILLER, SILENCE, SKIP, Graph, Variants, least_frames

MAX_MISHEARD_WORDS = 2  # more than these in a row are a passage that was not spoken
FEWEST_PHONES = 12  # that are believed in the midst of such a passage
MAX_STRETCH = 15  # times its least length that a wrong word may take, beyond SHORTEST_FILLER
SHORTEST_FILLER = 12  # frames; a skip takes a few even where nothing was said


class Segments(NamedTuple):
    owners: np.ndarray
    phones: np.ndarray
    edges: np.ndarray  # [segments + 1], in frames


class Trace(NamedTuple):
    """What each frame was matched with."""

    owners: np.ndarray  # a word's index, SILENCE, FILLER or SKIP
    phones: np.ndarray
    keys: np.ndarray
    opens: np.ndarray  # whether a segment begins here

    @classmethod
    def through(cls, graph: Graph, nodes: np.ndarray, first_word: int = 0) -> "Trace":
        slots = graph.slots[nodes]
        owners, opens = graph.owners[slots], np.ones(len(slots), bool)
        opens[1:] = slots[1:] != slots[:-1]
        owners[owners >= 0] += first_word
        return cls(owners, graph.phones[slots], graph.lattice.keys[nodes].astype(np.int64), opens)

    def segments(self) -> Segments:
        starts = np.flatnonzero(self.opens)
        return Segments(
            self.owners[starts], self.phones[starts], np.append(starts, len(self.opens))
        )


def settle_skips(
    path: Trace, words: Sequence[Variants], force: Callable[[range, range], Trace]
) -> None:
    """Leave no SKIP in the path: a wrong word keeps its place, and an unspoken one takes no time.

    `force(frames, words)` aligns some words with no way out.
    """
    owners = path.owners
    if owners.min() > FILLER:
        return
    _drop_strays(path, len(words))
    for gap, skipped in list(_gaps(owners, len(words))):
        detour = gap.start + np.flatnonzero(owners[gap] != SILENCE)
        if not (skipped and len(detour)):
            continue
        least = sum(least_frames(words[index], hurried=True) for index in skipped)
        fits = (
            least <= len(gap) and least / 2 <= len(detour) <= least * MAX_STRETCH + SHORTEST_FILLER
        )
        if len(skipped) <= MAX_MISHEARD_WORDS and fits:
            for column, forced in zip(path, force(gap, skipped), strict=True):
                column[gap] = forced
    _absorb_skips(path)
    between_words = (owners[1:] < 0) & (owners[1:] == owners[:-1])
    path.opens[1:] &= ~between_words


def _gaps(owners: np.ndarray, words: int) -> Iterator[tuple[range, range]]:
    """The frames between each two spoken words, and the words that were skipped there."""
    for start, end in runs(owners < 0):
        first = owners[start - 1] + 1 if start else 0
        yield range(start, end), range(first, owners[end] if end < len(owners) else words)


def _drop_strays(path: Trace, words: int) -> None:
    """Of a long unspoken passage, a word or two will always resemble some other speech."""
    stretches = [slice(*run) for run in runs(path.owners >= SILENCE)]
    spoken = [(s, owned) for s in stretches if len(owned := path.owners[s][path.owners[s] >= 0])]
    lasts, firsts = [-1] + [x[-1] for _, x in spoken], [x[0] for _, x in spoken] + [words]
    skipped = [first - last - 1 for first, last in zip(firsts, lasts, strict=True)]
    for (stretch, _), before, after in zip(spoken, skipped, skipped[1:], strict=False):
        phones = (path.opens[stretch] & (path.owners[stretch] >= 0)).sum()
        if (
            min(before, after) > 0
            and before + after > 2 * MAX_MISHEARD_WORDS
            and phones < FEWEST_PHONES
        ):
            path.owners[stretch], path.phones[stretch], path.keys[stretch] = (
                FILLER,
                PAUSE,
                ANY_SOUND,
            )


def _absorb_skips(path: Trace) -> None:
    for start, end in runs(path.owners == SKIP):
        neighbours = [at for at in (start - 1, end) if 0 <= at < len(path.owners)]
        if end - start >= SHORTEST_FILLER or not neighbours:
            path.owners[start:end], path.phones[start:end] = FILLER, PAUSE
            continue
        heir = min(neighbours, key=lambda at: path.owners[at])  # a filler, a pause, or a phone
        for column in path:
            column[start:end] = column[heir]
        path.opens[start : end + (heir == end)] = False
        path.opens[start] = heir == end


def runs(mask: np.ndarray) -> list[list[int]]:
    """The start and end of each stretch that is true."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()
