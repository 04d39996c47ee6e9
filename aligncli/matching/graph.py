"""A transcript's HMM as a lattice: every way in which its words could have been said, or not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from aligncli.acoustic.costs import SearchCosts
from aligncli.acoustic.inventory import PAUSE, STATES, Units
from aligncli.compiled import kernel
from aligncli.matching.words import WordModel
from aligncli.search import Lattice

# In place of a word index, for what lies between words.
SILENCE, FILLER, SKIP = -1, -2, -3
_SHORT_PAUSE = -4  # only while a graph is built: on a path it is SILENCE
# The scores' columns: one for any speech, one for a long pause, and then the units' keys.
FILLER_KEY, LONG_PAUSE_KEY, FIRST_KEY = 0, 1, 2
START = -1  # stands for the node before the first frame
SHORT_WORD = 3  # phones, as most function words have at most
NODES_BETWEEN_WORDS = STATES + 3  # as a rule: a pause, a long pause, a filler and a skip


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
    # A *chain* is a row of nodes: in each gap a short pause, a skip, a filler and a pause, then
    # each variant of the next word. Each has a word index, a position and phones. With no phones
    # it matches any speech.
    chains: list[int] = []
    spoken: list[Sequence[int]] = []
    gaps: list[float] = []
    position = 0
    for index, (before, after) in enumerate(pairwise([None, *words, None])):
        pause, filler, long_pause = _gap_costs(before, after, costs, exact)
        gaps += pause, filler, long_pause
        if _junction(before, after) in units.group.junctions:
            chains += _SHORT_PAUSE, position, 1
            spoken.append((units.group.short_pause,))
        if not exact:
            chains += SKIP, position, 0
        if filler < math.inf:
            chains += FILLER, position, 0
        chains += SILENCE, position + (after is None), 1
        spoken.append((PAUSE,))
        if after:
            for variant in after.variants or [()]:
                chains += index, position + 1, len(variant)
            spoken += after.variants
            position += len(after.variants[0]) if after.variants else 1
    rows = (*spoken, *map(units.of, spoken))
    phones = np.array([number for row in rows for number in row]).reshape(2, -1)
    table = np.array(chains).reshape(-1, 3)
    edges, keys, slots, described = _lay_out(table, phones, bool(costs.long_pause_gain))
    hurry = costs.hurry if hurried else math.inf
    others = np.array([costs.skip, costs.skipped_word, costs.short_pause, hurry], float)
    moves = _connect(table[:, 0], edges, np.array(gaps, float).reshape(-1, 3), others)
    return Graph(Lattice(keys, *moves), slots, *described)


def _junction(before: WordModel | None, after: WordModel | None) -> tuple[int, int] | None:
    """The phones that meet between two words."""
    if before and after and before.variants and after.variants:
        return before.variants[0][-1], after.variants[0][0]
    return None


def _gap_costs(
    before: WordModel | None, after: WordModel | None, costs: SearchCosts, exact: bool
) -> tuple[float, float, float]:
    """Of a pause, a filler and a long pause between two words. Infinity: there is none."""
    tagged = not (before or after) or (before and before.tag_after) or (after and after.tag_before)
    pause, filler = (costs.pause, costs.filler) if before and after else (0.0, costs.outer_filler)
    filler = costs.tagged_filler if tagged else math.inf if exact else filler
    return pause, filler, _long_pause(before, after, costs)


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


# The kernels keep to plain loops: lists and array expressions would triple their time to compile.
@kernel
def _lay_out(chains: np.ndarray, phones: np.ndarray, long_pauses: bool) -> tuple[np.ndarray, ...]:
    """From the chains, and all their `phones` in a row, above a row of those phones' units.

    Returns the edges between the chains' nodes, each node's key and slot, and a row each for the
    slots' word indices, phones and positions.
    """
    most = len(chains) + phones.shape[1]
    edges, described = np.empty(len(chains) + 1, np.int64), np.empty((3, most), np.int64)
    keys, slots = np.empty(most * (STATES + 1), np.uint32), np.empty(most * (STATES + 1), np.int64)
    node = slot = phone = edges[0] = 0
    for at in range(len(chains)):
        index, position, length = chains[at, 0], chains[at, 1], chains[at, 2]
        for offset in range(max(length, 1)):
            described[0, slot] = SILENCE if index == _SHORT_PAUSE else index
            described[1, slot] = phones[0, phone] if length and index >= 0 else PAUSE
            described[2, slot] = position + offset
            if length:
                for state in range(STATES):
                    if long_pauses and index == SILENCE and state == STATES - 1:
                        keys[node], slots[node], node = LONG_PAUSE_KEY, slot, node + 1
                    keys[node] = FIRST_KEY + phones[1, phone] * STATES + state
                    slots[node], node = slot, node + 1
                phone += 1
            else:
                keys[node], slots[node], node = FILLER_KEY, slot, node + 1
            slot += 1
        edges[at + 1] = node
    return edges, keys[:node], slots[:node], described[:, :slot]


@kernel
def _connect(
    indices: np.ndarray, edges: np.ndarray, gaps: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The fields of a `Lattice` after its keys, from the chains' word indices and the `_gap_costs`.

    A gap's *exits* are its own chains and those of the word before it. Any of them leads to any
    other in the gap, to the next word, or to the next gap's skip. A short pause lies only
    between two words.
    """
    skip, skipped_word, short_pause, hurry = costs[0], costs[1], costs[2], costs[3]
    nodes = edges[-1]
    starts, ends, advances = (
        np.empty(nodes, np.float32),
        np.empty(nodes, np.float32),
        np.empty(nodes, np.float32),
    )
    for node in range(nodes):
        starts[node], ends[node], advances[node] = -np.inf, -np.inf, 0
    exits = np.empty(len(gaps) + 1, np.int64)  # where each gap's begin among the chains
    exits[0], gap, widest = START, 0, 0
    for at in range(len(indices)):
        if indices[at] == SILENCE:
            exits[gap + 1], widest, gap = at + 1, max(widest, at + 1 - exits[gap]), gap + 1
    for at in range(max(exits[-2], 0), exits[-1]):
        ends[edges[at + 1] - 1] = 0

    most, count = len(indices) * widest + 2 * nodes, 0
    arcs, weights = np.empty((2, most), np.uint32), np.empty(most, np.float32)

    def add(source: int, target: int, cost: float) -> None:
        nonlocal count
        if source == START:
            starts[target] = -cost
        elif source == target - 1:
            advances[target] = -cost
        else:
            arcs[0, count], arcs[1, count], weights[count] = source, target, -cost
            count += 1

    gap = 0
    for at in range(len(indices)):
        index, first, last = indices[at], edges[at], edges[at + 1] - 1
        advances[first] = -np.inf
        origin = index if index >= 0 else gap - (index == SKIP)
        for other in range(exits[max(origin, 0)], exits[origin + 1]):
            kind = 0 if other == START else indices[other]
            if max(index, kind) >= 0 or (kind != index and min(index, kind) != _SHORT_PAUSE):
                cost = gaps[gap, 0] if index == SILENCE and kind >= 0 else 0.0
                cost = gaps[gap, 1] if index == FILLER else cost
                cost = short_pause if index == _SHORT_PAUSE else cost
                add(edges[other + 1] - 1, first, skip + skipped_word if index == SKIP else cost)
        if index == SKIP:
            hop = 1
            while gap and gap % hop == 0:  # an earlier skip is third from its gap's end
                add(edges[exits[gap - hop + 1] - 3], first, hop * skipped_word)
                hop *= 2
        elif index == SILENCE:
            if last - first == STATES:  # it has a long pause, which a path may go round
                advances[last - 1] = -gaps[gap, 2]
                add(last - 2, last, 0.0)
            gap += 1
        elif index >= 0 and hurry < np.inf:
            for node in range(first, last, STATES):
                add(node, node + STATES - 1, hurry)
    return starts, ends, advances, arcs[0, :count], arcs[1, :count], weights[:count]
