"""A transcript's lattice: every way in which its words could have been said, or not said."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from aligncli.acoustic.inventory import PAUSE, STATES, Units
from aligncli.acoustic.mels import FRAME_RATE
from aligncli.acoustic.prior import beta_binomial_prior
from aligncli.errors import InputError
from aligncli.search import Lattice

Variants = tuple[tuple[int, ...], ...]  # a word's pronunciations as phone numbers; none for noise

# What a slot belongs to, when that is not a word.
SILENCE, FILLER, SKIP = -1, -2, -3
# Column 0 of the scores is for sound of any kind; the units' keys follow.
ANY_SOUND, FIRST_KEY = 0, 1
START = -1  # stands for the node before the first frame


@dataclass(frozen=True)
class Costs:
    """What a path pays to leave the plain transcript, on the scale of the frames' scores."""

    pause: float = 3.0
    hurry: float = 4.0  # to leave out a phone's middle state
    filler: float = 40.0  # to start a stretch of untranscribed sound
    outer_filler: float = 30.0  # less, or a first word would as soon stray into a preamble
    filler_frame: float = 2.5  # how far it scores below the frame's best key
    filler_pause: float = 0.3  # or below a pause, so that one filler can span several sentences
    skip: float = 40.0  # to start an unspoken passage
    skipped_word: float = 1.0


COSTS = Costs()


@dataclass(frozen=True)
class Graph:
    """A *slot* is one phone of one pronunciation, or a pause, filler or skip between words."""

    lattice: Lattice
    slots: np.ndarray  # [nodes]
    owners: np.ndarray  # [slots] the word's index, SILENCE, FILLER or SKIP
    phones: np.ndarray  # [slots]
    places: np.ndarray  # [slots] its position along the path of first variants, for the prior


def build_graph(
    words: Sequence[Variants], units: Units, exact: bool, hurried: bool = False
) -> Graph:
    """An `exact` graph allows variants and pauses, but neither fillers nor skips.

    In a `hurried` one a phone can last two frames, which elsewhere measures no better.

    A skip node means "passed over the words up to here". Long hops between them cross n words in
    about 2 log n frames, so no arc is followed in zero time, which a GPU could not share out.
    """
    graph, place = _Builder(units, hurried), 0
    exits = [START]  # the nodes from which the next word can begin
    skips: list[int] = []
    skip_sources: list[int] = []
    for index in range(len(words) + 1):
        detours, inner = [], 0 < index < len(words)
        if not exact:
            skip, filler = graph.add_sound(SKIP, place), graph.add_sound(FILLER, place)
            graph.connect(skip_sources, skip, COSTS.skip + COSTS.skipped_word)
            for hop in (2**power for power in range((index & -index).bit_length())):
                graph.connect([skips[index - hop]], skip, hop * COSTS.skipped_word)
            skips.append(skip)
            detours = [skip, filler]
        first, pause = graph.add_phones(SILENCE, (PAUSE,), place + (index == len(words)))
        graph.connect(exits, first, COSTS.pause if inner else 0)
        graph.connect(detours, first, 0)
        if not exact:
            graph.connect(
                [*exits, skip, pause], filler, COSTS.filler if inner else COSTS.outer_filler
            )
            skip_sources = [*exits, filler, pause]
        exits = [*exits, *detours, pause]
        if index < len(words):
            chains = [graph.add_phones(index, phones, place + 1) for phones in words[index]]
            chains = chains or [(graph.add_sound(index, place + 1),) * 2]
            for first, _ in chains:
                graph.connect(exits, first, 0)
            exits = [last for _, last in chains]
            place += len(words[index][0]) if words[index] else 1
    return graph.finish(exits)


def fill_any_sound(scores: torch.Tensor, inventory_keys: int) -> torch.Tensor:
    """Complete [frames, keys] in place. Keys with context have no say: they depend on the batch."""
    keys = scores[:, FIRST_KEY : FIRST_KEY + inventory_keys]
    pause = keys[:, PAUSE * STATES + STATES // 2] - COSTS.filler_pause
    scores[:, ANY_SOUND] = torch.maximum(keys.amax(1) - COSTS.filler_frame, pause)
    return scores


def least_frames(word: Variants, hurried: bool = False) -> int:
    return (STATES - hurried) * min(map(len, word)) if word else 1


def check_fit(words: Sequence[Variants], seconds: float) -> None:
    """Refuse, before any listening, a transcript that nobody could say in the time."""
    if not words:
        raise InputError("the transcript has no words")
    needed = sum(map(least_frames, words)) / FRAME_RATE
    if max(needed, STATES / FRAME_RATE) > seconds:
        raise InputError(
            f"the text is too long for its audio: it needs {needed:.2f} s and has {seconds:.2f} s"
        )


def with_prior(scores: torch.Tensor, graph: Graph, weight: float) -> tuple[torch.Tensor, Lattice]:
    """Scores [frames, nodes] that include the prior, and the lattice that reads them."""
    keys, last = graph.lattice.keys.astype(np.int64), int(graph.places[-1])
    places = graph.places[graph.slots].clip(max=last)
    prior = beta_binomial_prior(len(scores), last + 1).to(scores.device)
    own_columns = graph.lattice._replace(keys=np.arange(len(keys), dtype=np.uint32))
    return scores[:, keys] + weight * prior[:, places], own_columns


class _Builder:
    def __init__(self, units: Units, hurried: bool) -> None:
        self.units, self.hurried = units, hurried
        self.keys: list[int] = []
        self.advances: list[float] = []
        self.slots: list[tuple[int, int, int, int]] = []  # nodes, owner, phone, place
        self.arcs: list[tuple[int, int, float]] = []
        self.starts: dict[int, float] = {}

    def add_phones(self, owner: int, phones: Sequence[int], place: int) -> tuple[int, int]:
        """A chain of states; returns its first and last node."""
        first = len(self.keys)
        for offset, (phone, unit) in enumerate(zip(phones, self.units.of(phones), strict=True)):
            self.keys += range(FIRST_KEY + unit * STATES, FIRST_KEY + (unit + 1) * STATES)
            self.slots.append((STATES, owner, phone, place + offset))
            if self.hurried and phone != PAUSE:
                self.arcs.append((len(self.keys) - STATES, len(self.keys) - 1, -COSTS.hurry))
        self.advances += [-math.inf] + [0.0] * (len(phones) * STATES - 1)
        return first, len(self.keys) - 1

    def add_sound(self, owner: int, place: int) -> int:
        self.keys.append(ANY_SOUND)
        self.advances.append(-math.inf)
        self.slots.append((1, owner, PAUSE, place))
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
        nodes, owners, phones, places = np.array(self.slots).T
        lattice = Lattice.build(self.keys, self.starts, ends, self.advances, self.arcs)
        return Graph(lattice, np.arange(len(nodes)).repeat(nodes), owners, phones, places)
