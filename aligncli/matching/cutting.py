"""Cuts a long recording and its transcript into pieces that the search can take whole."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.inventory import STATES, Units
from aligncli.acoustic.mels import FRAME_RATE
from aligncli.matching.anchors import Anchors
from aligncli.matching.graph import SILENCE, Variants, build_graph
from aligncli.matching.segments import Trace, runs
from aligncli.search import best_paths
from aligncli.threads import ordered_map

USUAL_PIECE, SHORTEST_PIECE, LONGEST_PIECE = 20 * FRAME_RATE, 3 * FRAME_RATE, 300 * FRAME_RATE
MOST_CELLS = 100_000_000  # frames times nodes in one search, at a byte each
WINDOW = 60 * FRAME_RATE  # in which to look ahead where there are no anchors
MOST_WORDS, MOST_NODES = 400, 25_000  # that could be spoken in a window
IN_A_ROW = 5  # words that are not heard one after another by chance

# An anchor is checked by a search around it, and gives a cut in the middle of that.
TRIES, AROUND, MIDDLE, WORDS_AROUND = 4, 350, 200, 25
PHRASE, RECURS_WITHIN = 9, 30  # words


class Cut(NamedTuple):
    frame: int
    word: int


class Piece(NamedTuple):
    frames: range
    words: Sequence[int]  # any that are in no piece were not spoken


@dataclass(frozen=True)
class Cutter:
    frames: int
    words: Sequence[Variants]
    units: Callable[[], Units]
    scores: Callable[[range, Units], torch.Tensor]

    def pieces(self, cuts: Sequence[Cut] = (), longest: int = LONGEST_PIECE) -> Iterator[Piece]:
        """Between the cuts and, where those are too far apart, wherever a search ahead gets to."""
        nodes = np.cumsum([0, *map(_nodes, self.words)])
        for start, end in pairwise([Cut(0, 0), *cuts, Cut(self.frames, len(self.words))]):
            under_way = start.frame > 0
            while (frames := end.frame - start.frame) > min(longest, WINDOW):
                if (
                    frames <= longest
                    and frames * (nodes[end.word] - nodes[start.word]) <= MOST_CELLS
                ):
                    yield Piece(range(start.frame, end.frame), range(start.word, end.word))
                    break
                reached = self._step(start, min(longest, WINDOW), end.word, under_way)
                yield Piece(range(start.frame, reached.frame), range(start.word, reached.word))
                start, under_way = reached, reached.word > start.word
            else:  # of more words than the time could hold, only the first and last may be in it
                between = range(start.word, end.word)
                kept = {*self._few(between), *self._few(between[::-1])}
                yield Piece(range(start.frame, end.frame), sorted(kept))

    def cuts(self, anchors: Anchors, threads: int) -> list[Cut]:
        """About one for each usual piece, from the anchors that a search bears out."""

        def first_confirmed(start: int) -> Cut | None:
            moments = np.linspace(start, start + USUAL_PIECE, TRIES, endpoint=False)
            for at in np.unique(np.searchsorted(anchors.frames, moments)):
                if at < len(anchors.frames) and anchors.frames[at] < start + USUAL_PIECE:  # noqa: SIM102
                    if cut := self._confirm(int(anchors.frames[at]), int(anchors.words[at])):
                        return cut
            return None

        cuts = [Cut(0, 0)]
        for cut in ordered_map(first_confirmed, range(0, self.frames, USUAL_PIECE), threads):
            last = cuts[-1]
            if cut and last.frame + SHORTEST_PIECE <= cut.frame <= self.frames - SHORTEST_PIECE:
                cuts += [cut] if cut.word >= last.word else []
        return cuts[1:]

    def _confirm(self, frame: int, word: int) -> Cut | None:
        """A cut in the longest pause nearby, if the words there run on as they are written."""
        if self._recurs(word):
            return None
        window = range(max(0, frame - AROUND), min(self.frames, frame + AROUND))
        before = self._few(range(word - 1, max(0, word - WORDS_AROUND) - 1, -1))
        after = self._few(range(word, min(len(self.words), word + WORDS_AROUND)))
        owners = self._search(window, range(word - len(before), after.stop), open_start=True)
        first = max(0, frame - MIDDLE - window.start)
        middle = owners[first : frame + MIDDLE - window.start]
        spoken = np.flatnonzero(middle >= 0)
        if middle.min() < SILENCE or abs(owners[frame - window.start] - word) > 1:
            return None
        changes = np.flatnonzero(np.diff(middle[spoken]))
        if len(changes) < IN_A_ROW - 1:
            return None
        best = changes[np.diff(spoken)[changes].argmax()]
        at = (spoken[best] + 1 + spoken[best + 1]) // 2
        return Cut(window.start + first + int(at), int(middle[spoken[best + 1]]))

    def _recurs(self, word: int) -> bool:
        """Whether its phrase is repeated nearby, so that an anchor may be a repetition out."""
        start = max(0, word - PHRASE // 2)
        phrase = self.words[start : start + PHRASE]
        nearby = range(max(0, start - RECURS_WITHIN), start + RECURS_WITHIN + 1)
        return sum(self.words[at : at + PHRASE] == phrase for at in nearby) > 1

    def _step(self, start: Cut, frames: int, last_word: int, under_way: bool) -> Cut:
        """Cut a window well before its end, which has not been heard in context."""
        ahead = self._few(range(start.word, last_word))
        owners = self._search(range(start.frame, start.frame + frames), ahead, open_start=False)
        frame = frames * 2 // 3
        if gaps := runs(owners[frame // 2 : frame] < 0):
            frame = frame // 2 + sum(gaps[-1]) // 2
        elif owners[frame] >= 0:
            frame = max(SHORTEST_PIECE, int(np.argmax(owners == owners[frame])))

        # A few words alone in other speech may be chance, so they are left for the next piece.
        sure = start.word - 1
        for first, end in runs(owners >= SILENCE):
            spoken = np.unique(owners[first:end])
            if (spoken >= 0).sum() >= min(IN_A_ROW, len(self.words)) or (under_way and first == 0):
                sure = int(owners[first : min(end, frame)].max(initial=sure))
        return Cut(start.frame + frame, sure + 1)

    def _search(self, window: range, words: range, open_start: bool) -> np.ndarray:
        """The owner of each frame, on a path that may end anywhere in the words."""
        units = self.units()
        graph = build_graph(self.words[words.start : words.stop], units, exact=False)
        anywhere = np.zeros_like(graph.lattice.ends)
        starts = anywhere if open_start else graph.lattice.starts
        lattice = graph.lattice._replace(starts=starts, ends=anywhere)
        nodes = best_paths(self.scores(window, units), [(0, len(window))], [lattice])
        return Trace.through(graph, nodes.cpu().numpy(), words.start).owners

    def _few(self, indices: range) -> range:
        """As many of the first indices as a window can hold."""
        nodes = np.cumsum([_nodes(self.words[index]) for index in indices[:MOST_WORDS]])
        return indices[: min(MOST_WORDS, int(np.searchsorted(nodes, MOST_NODES)) + 1)]


def _nodes(word: Variants) -> int:
    """Its states, and those of the pause, skip and filler after it."""
    return STATES * (sum(map(len, word)) + 1) + 2
