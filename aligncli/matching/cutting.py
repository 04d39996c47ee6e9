"""Cuts a long recording and its transcript into pieces that the search can take whole."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.costs import SearchCosts
from aligncli.acoustic.features import FRAME_RATE
from aligncli.acoustic.inventory import Units
from aligncli.matching.anchors import Anchors
from aligncli.matching.graph import SILENCE, build_graph, count_nodes
from aligncli.matching.paths import runs
from aligncli.matching.viterbi import viterbi
from aligncli.matching.words import WordModel
from aligncli.threads import ordered_map

# A search's time grows as the square of its piece, and each cut costs a small search of its own.
USUAL_PIECE, MIN_PIECE, MAX_PIECE = 20 * FRAME_RATE, 3 * FRAME_RATE, 300 * FRAME_RATE
MAX_CELLS = 100_000_000  # frames times nodes in one search, at a byte each
WINDOW = 60 * FRAME_RATE  # in which to look ahead where there are no anchors
MAX_WORDS, MAX_NODES = 400, 25_000  # that could be spoken in a window
IN_A_ROW = 5  # words that do not match one after another by chance

# An anchor is checked by a search of the frames and words around it, trusted in its middle.
TRIES, FRAMES_AROUND, MIDDLE, WORDS_AROUND = 4, 350, 200, 25
PHRASE, RECURS_WITHIN = 9, 30  # words: as many as that middle holds, and a long sentence


class Cut(NamedTuple):
    frame: int
    word: int


class Piece(NamedTuple):
    frames: range
    words: Sequence[int]  # any that are in no piece were not spoken


@dataclass(frozen=True)
class Cutter:
    frames: int
    words: Sequence[WordModel]
    costs: SearchCosts
    units: Callable[[], Units]
    scores: Callable[[range, Units], torch.Tensor]
    exact: bool = False  # whether every word must be in a piece that has time for it

    def pieces(
        self, cuts: Sequence[Cut] = (), longest: int = MAX_PIECE, anchors: Anchors | None = None
    ) -> Iterator[Piece]:
        """Between the cuts and, where those are too far apart, wherever a search ahead gets to."""
        nodes = np.cumsum([0, *map(count_nodes, self.words)])
        start, last = Cut(0, 0), Cut(self.frames, len(self.words))
        for cut in [*cuts, last]:
            end, under_way = self._with_room(start, cut, last), start.frame > 0
            while (frames := end.frame - start.frame) > min(longest, WINDOW) and (
                frames > longest or frames * (nodes[end.word] - nodes[start.word]) > MAX_CELLS
            ):
                reached = self._step(start, min(longest, WINDOW), end.word, under_way)
                reached = self._with_room(start, reached, end)
                yield Piece(range(start.frame, reached.frame), range(start.word, reached.word))
                start, under_way = reached, reached.word > start.word
            between: Sequence[int] = range(start.word, end.word)
            if frames <= min(longest, WINDOW) and not self.exact:
                between = self._likeliest(start, end, anchors)
            yield Piece(range(start.frame, end.frame), between)
            start = end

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
            if cut and last.frame + MIN_PIECE <= cut.frame <= self.frames - MIN_PIECE:
                cuts += [cut] if cut.word >= last.word else []
        return cuts[1:]

    def _confirm(self, frame: int, word: int) -> Cut | None:
        """A cut in the longest pause nearby, if the words there run on as they are written."""
        if self._recurs(word):
            return None
        window = range(max(0, frame - FRAMES_AROUND), min(self.frames, frame + FRAMES_AROUND))
        before = self._few(range(word - 1, max(0, word - WORDS_AROUND) - 1, -1))
        after = self._few(range(word, min(len(self.words), word + WORDS_AROUND)))
        indices = self._search(window, range(word - len(before), after.stop), open_start=True)
        first = max(0, frame - MIDDLE - window.start)
        middle = indices[first : frame + MIDDLE - window.start]
        spoken = np.flatnonzero(middle >= 0)
        if middle.min() < SILENCE or abs(indices[frame - window.start] - word) > 1:
            return None
        changes = np.flatnonzero(np.diff(middle[spoken]))
        if len(changes) < IN_A_ROW - 1:
            return None
        changes = changes[1:-1]  # the outermost words may be in some other sound
        best = changes[np.diff(spoken)[changes].argmax()]
        at = (spoken[best] + 1 + spoken[best + 1]) // 2
        return Cut(window.start + first + int(at), int(middle[spoken[best + 1]]))

    def _recurs(self, word: int) -> bool:
        """Whether its phrase is repeated nearby, so that an anchor may be a repetition out."""
        start = max(0, word - PHRASE // 2)
        first = max(0, start - RECURS_WITHIN)
        nearby = [x.variants for x in self.words[first : start + RECURS_WITHIN + PHRASE]]
        phrase = nearby[start - first :][:PHRASE]
        return sum(nearby[at : at + PHRASE] == phrase for at in range(len(nearby))) > 1

    def _step(self, start: Cut, frames: int, last_word: int, under_way: bool) -> Cut:
        """Search a window ahead, and cut it well before its end, which has no context."""
        ahead = self._few(range(start.word, last_word))
        indices = self._search(range(start.frame, start.frame + frames), ahead, open_start=False)
        frame = frames * 2 // 3
        if gaps := runs(indices[frame // 2 : frame] < 0):
            frame = frame // 2 + sum(gaps[-1]) // 2
        elif indices[frame] >= 0:
            frame = max(MIN_PIECE, int(np.argmax(indices == indices[frame])))

        # A few words alone in other speech may be chance, so they are left for the next piece.
        sure = start.word - 1
        for first, end in runs(indices >= SILENCE):
            spoken = np.unique(indices[first:end])
            if (spoken >= 0).sum() >= min(IN_A_ROW, len(self.words)) or (under_way and first == 0):
                sure = int(indices[first : min(end, frame)].max(initial=sure))
        return Cut(start.frame + frame, sure + 1)

    def _search(self, window: range, words: range, open_start: bool) -> np.ndarray:
        """The word index of each frame, on a path that may end anywhere in the words."""
        units = self.units()
        graph = build_graph(self.words[words.start : words.stop], units, self.costs, exact=False)
        anywhere = np.zeros_like(graph.lattice.ends)
        starts = anywhere if open_start else graph.lattice.starts
        graph = replace(graph, lattice=graph.lattice._replace(starts=starts, ends=anywhere))
        (path,) = viterbi(self.scores(window, units), [(0, len(window))], [graph])
        return np.where(path.word_indices < 0, 0, words.start) + path.word_indices

    def _likeliest(self, start: Cut, end: Cut, anchors: Anchors | None) -> list[int]:
        """Of more words than a window could hold: the first, the last, and those at its anchors."""
        words = range(start.word, end.word)
        kept = {*self._few(words), *self._few(words[::-1])}
        if anchors and len(kept) < len(words):
            inside = anchors.words[
                slice(*np.searchsorted(anchors.frames, (start.frame, end.frame)))
            ]
            if len(inside) and (word := int(np.median(inside))) in words:
                kept |= {*self._few(range(max(words.start, word - MAX_WORDS // 2), words.stop))}
        return sorted(kept)

    def _with_room(self, start: Cut, cut: Cut, end: Cut) -> Cut:
        """If exact, move words across the cut until there is time for them on both sides."""
        if not self.exact or cut == end:
            return cut
        needs = self._needs
        fewest = np.searchsorted(needs, needs[end.word] - (end.frame - cut.frame))
        most = np.searchsorted(needs, needs[start.word] + cut.frame - start.frame, "right") - 1
        return Cut(cut.frame, int(min(max(cut.word, fewest, start.word), most)))

    @cached_property
    def _needs(self) -> np.ndarray:
        """The fewest frames in which the words before each could be said."""
        return np.cumsum([0, *(word.min_frames(hurried=True) for word in self.words)])

    def _few(self, indices: range) -> range:
        """As many of the first indices as a window can hold."""
        nodes = np.cumsum([count_nodes(self.words[index]) for index in indices[:MAX_WORDS]])
        return indices[: min(MAX_WORDS, int(np.searchsorted(nodes, MAX_NODES)) + 1)]
