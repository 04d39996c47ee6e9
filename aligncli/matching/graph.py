"""A transcript's HMM as a lattice: every way in which its words could have been said, or not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aligncli.acoustic.costs import SearchCosts
from aligncli.acoustic.inventory import PAUSE, STATES, Units
from aligncli.matching.words import WordModel
from aligncli.search import Lattice

# In place of a word index, for what lies between words.
SILENCE, FILLER, SKIP = -1, -2, -3
# The scores' columns: one for any speech, one for a long pause, and then the units' keys.
FILLER_KEY, LONG_PAUSE_KEY, FIRST_KEY = 0, 1, 2
START = -1  # stands for the node before the first frame
SHORT_WORD = 3  # phones, as most function words have at most
NODES_BETWEEN_WORDS = STATES + 3  # at most: a pause, a long pause, a filler and a skip


@dataclass(frozen=True)
class Graph:
    """A *slot* is one phone of one pronunciation, or a pause, filler or skip between words."""

    lattice: Lattice
    slots: np.ndarray  # [nodes]
    word_indices: np.ndarray  # [slots] or SILENCE, FILLER or SKIP
    phones: np.ndarray  # [slots]
    positions: np.ndarray  # [slots] along the path of first variants, for the prior


def build_graph(
    words: Sequence[WordModel], units: Units, costs: SearchCosts, exact: bool, hurried: bool = False
) -> Graph:
    """An `exact` graph allows variants and pauses, but no skips, and fillers only at tags.

    In a `hurried` one a phone can last two frames, which elsewhere measures no better.

    A skip node means "passed over the words up to here". Long hops between them cross n words in
    about 2 log n frames, so no arc is followed in zero time, which a GPU could not share out.
    """
    graph, position = _Builder(units, costs, hurried), 0
    exits = [START]  # the nodes from which the next word can begin
    skips: list[int] = []
    skip_sources: list[int] = []
    for index in range(len(words) + 1):
        before = words[index - 1] if index else None
        after = words[index] if index < len(words) else None
        tagged = not words or (before and before.tag_after) or (after and after.tag_before)
        skip = [] if exact else [graph.add_filler(SKIP, position)]
        filler = [graph.add_filler(FILLER, position)] if tagged or not exact else []
        for node in skip:
            graph.connect(skip_sources, node, costs.skip + costs.skipped_word)
            for hop in (2**power for power in range((index & -index).bit_length())):
                graph.connect([skips[index - hop]], node, hop * costs.skipped_word)
            skips.append(node)
        inner = before and after
        first, pause = graph.add_pause(
            position + (after is None), _long_pause(before, after, costs)
        )
        graph.connect(exits, first, costs.pause if inner else 0)
        graph.connect(skip + filler, first, 0)
        filler_cost = costs.filler if inner else costs.outer_filler
        for node in filler:
            graph.connect(
                [*exits, *skip, pause], node, costs.tagged_filler if tagged else filler_cost
            )
        skip_sources = [*exits, *filler, pause]
        exits = [*exits, *skip, *filler, pause]
        if after:
            chains = [graph.add_phones(index, phones, position + 1) for phones in after.variants]
            chains = chains or [(graph.add_filler(index, position + 1),) * 2]
            for first, _ in chains:
                graph.connect(exits, first, 0)
            exits = [last for _, last in chains]
            position += len(after.variants[0]) if after.variants else 1
    return graph.finish(exits)


def _long_pause(before: WordModel | None, after: WordModel | None, costs: SearchCosts) -> float:
    """Its cost between two words. The end of a piece of a recording may be inside a phrase too."""
    if before and not before.ends_phrase:
        phones = before.min_frames() // STATES
        shortness = 1 if phones < SHORT_WORD else 0.4 * (phones == SHORT_WORD)
        return costs.long_pause + shortness * costs.long_pause_after_short_word
    if after and not after.starts_phrase:
        return costs.long_pause
    return costs.long_pause_after_phrase if before and after else 0.0


def count_nodes(word: WordModel) -> int:
    """Its states, and those that follow it before the next word."""
    return STATES * sum(map(len, word.variants)) + NODES_BETWEEN_WORDS


class _Builder:
    def __init__(self, units: Units, costs: SearchCosts, hurried: bool) -> None:
        self.units, self.costs, self.hurried = units, costs, hurried
        self.keys: list[int] = []
        self.advances: list[float] = []
        self.slots: list[tuple[int, int, int, int]] = []  # nodes, word index, phone, position
        self.arcs: list[tuple[int, int, float]] = []
        self.starts: dict[int, float] = {}

    def add_phones(self, word: int, phones: Sequence[int], position: int) -> tuple[int, int]:
        """A left-to-right chain of states; returns its first and last node."""
        first = len(self.keys)
        for offset, (phone, unit) in enumerate(zip(phones, self.units.of(phones), strict=True)):
            self.keys += range(FIRST_KEY + unit * STATES, FIRST_KEY + (unit + 1) * STATES)
            self.slots.append((STATES, word, phone, position + offset))
            if self.hurried and phone != PAUSE:
                self.arcs.append((len(self.keys) - STATES, len(self.keys) - 1, -self.costs.hurry))
        self.advances += [-math.inf] + [0.0] * (len(phones) * STATES - 1)
        return first, len(self.keys) - 1

    def add_pause(self, position: int, long_cost: float) -> tuple[int, int]:
        """Its three states, with the long pause as an optional one before the last."""
        first, last = self.add_phones(SILENCE, (PAUSE,), position)
        if not self.costs.long_pause_gain:
            return first, last
        self.keys.insert(last, LONG_PAUSE_KEY)
        self.advances.insert(last, -long_cost)
        self.slots[-1] = STATES + 1, SILENCE, PAUSE, position
        self.arcs.append((last - 1, last + 1, 0.0))
        return first, last + 1

    def add_filler(self, word: int, position: int) -> int:
        self.keys.append(FILLER_KEY)
        self.advances.append(-math.inf)
        self.slots.append((1, word, PAUSE, position))
        return len(self.keys) - 1

    def connect(self, sources: list[int], target: int, cost: float) -> None:
        for source in sources:
            if source == START:
                self.starts[target] = -cost
            elif source == target - 1:
                self.advances[target] = -cost
            else:
                self.arcs.append((source, target, -cost))

    def finish(self, exits: list[int]) -> Graph:
        ends = {node: 0.0 for node in exits if node != START}
        nodes, word_indices, phones, positions = np.array(self.slots).T
        lattice = Lattice.build(self.keys, self.starts, ends, self.advances, self.arcs)
        return Graph(lattice, np.arange(len(nodes)).repeat(nodes), word_indices, phones, positions)
