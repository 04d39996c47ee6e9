"""Labels from TextGrids that a person has corrected."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from praatio.utilities.constants import Interval

from aligncli.acoustic.features import FRAME_RATE
from aligncli.acoustic.inventory import PAUSE
from aligncli.corpus import Input, Recording, Utterance
from aligncli.corpus.aligned_tiers import find_textgrids, read_speaker_tiers
from aligncli.errors import InputError, SetupError
from aligncli.evaluation import Boundary, phone_boundaries
from aligncli.matching.graph import SILENCE
from aligncli.matching.matcher import Match
from aligncli.matching.refinement import MIN_SEGMENT
from aligncli.training.cache import Example, Labels

UNMOVED = 0.002  # seconds from the model's boundary, within which the person left it as it was
OVERLOOKED = 0.01  # seconds by which one that was left may still be out
BY_CHANCE = 0.02  # the share that can differ when an untouched piece is aligned again

_read_tiers = lru_cache(8)(read_speaker_tiers)


class References:
    """The TextGrids under a folder, named as `align` names them, between two times in each."""

    def __init__(self, path: Path, start: float = 0.0, end: float = np.inf) -> None:
        if not path.exists():
            raise SetupError(f"{path} does not exist")
        if start >= end:
            raise SetupError("the corrected stretch must start before it ends")
        self.files = {path.stem: path} if path.is_file() else find_textgrids(path)
        self.start, self.end = start, end
        self._owners: dict[str, tuple[Path, Utterance]] = {}

    def select(self, corpus: Iterable[Input]) -> list[Input]:
        """The inputs that have a TextGrid: at their id or, if nothing else has it, their name."""
        named = [(item, item.id.rpartition("/")[2]) for item in corpus]
        counts = Counter(name for _, name in named)
        chosen = []
        for item, name in named:
            if file := self.files.get(item.id) or (counts[name] == 1 and self.files.get(name)):
                chosen.append(item)
                if isinstance(item, Recording):
                    self._owners |= {u.id: (file, u) for u in item.utterances}
        if not chosen:
            raise SetupError("no reference TextGrid has the name of a recording in the corpus")
        return chosen

    def boundaries(self, example: Example, match: Match, labels: Sequence[str]) -> list[Boundary]:
        """In seconds from the example's start. Each `item` is one of the match's segments."""
        file, utterance = self._owners[example.id]
        try:
            tiers = _read_tiers(file)
        except InputError as error:
            raise SetupError(str(error)) from None
        speakers = [tiers[utterance.speaker]] if utterance.speaker in tiers else tiers.values()
        offset, length = utterance.offset + example.start / FRAME_RATE, example.frames / FRAME_RATE
        corrected = sorted(
            Interval(start - offset, end - offset, label)
            for speaker in speakers
            for start, end, label in speaker.phones
            if offset < end and start < offset + length
        )
        times = (match.edges / FRAME_RATE).tolist()
        found = list(map(Interval, times, times[1:], [labels[phone] for phone in match.phones]))
        first, last = max(0, self.start - offset), min(length, self.end - offset)
        return [b for b in phone_boundaries(corrected, found) if first <= b.reference <= last]


def _was_moved(boundary: Boundary) -> bool:
    return abs(boundary.error) > UNMOVED


def was_corrected(boundaries: Sequence[Boundary]) -> bool:
    return sum(map(_was_moved, boundaries)) > BY_CHANCE * len(boundaries)


def reference_errors(found: Sequence[Boundary], original: Sequence[Boundary]) -> list[float]:
    """In seconds. `original` are the boundaries of the model whose output was corrected.

    People move only what is plainly wrong. Were the rest taken as exact, no model could beat the
    one that placed them.
    """
    left = {b.reference for b in original if not _was_moved(b)}
    return [max(0, abs(b.error) - OVERLOOKED * (b.reference in left)) for b in found]


def corrected_labels(match: Match, boundaries: Sequence[Boundary]) -> Labels:
    """The model's own phones at the person's times, with the person's pauses."""
    times = np.c_[match.edges[:-1], match.edges[1:]]
    known = np.zeros(times.shape, bool)
    for boundary in boundaries:
        sides = [(boundary.item, int(boundary.edge == "end"))]
        if boundary.edge == "start" and boundary.before:  # which is also where that phone ends
            sides.append((int(np.flatnonzero(match.phones[: boundary.item] != PAUSE)[-1]), 1))
        for side in sides:
            times[side], known[side] = boundary.reference * FRAME_RATE, True

    # Phones and the gaps around them in turn, less the gaps that turn out to be empty.
    spoken = match.word_indices != SILENCE
    edges = np.r_[0, times[spoken].flatten(), match.edges[-1]].clip(0, match.edges[-1])
    edges, sure = np.maximum.accumulate(edges), np.r_[True, known[spoken].flatten(), True]
    words, phones = np.full(len(edges) - 1, SILENCE), np.full(len(edges) - 1, PAUSE)
    words[1::2], phones[1::2] = match.word_indices[spoken], match.phones[spoken]
    kept = (np.diff(edges) >= MIN_SEGMENT) | (words != SILENCE)
    trusted = (sure[:-1] & sure[1:])[kept]
    return Labels(
        words[kept], phones[kept], np.r_[0, edges[1:][kept]], trusted, sure[1:][kept][:-1]
    )
