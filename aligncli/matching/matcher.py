"""Runs the steps that match encoded audio to its words: score, search, refine and judge."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.encoder import Distance
from aligncli.acoustic.inventory import Units
from aligncli.acoustic.model import Model
from aligncli.acoustic.packing import Span
from aligncli.matching.forcing import Forcer
from aligncli.matching.graph import build_graph
from aligncli.matching.judging import Judgement, judge
from aligncli.matching.refinement import refine
from aligncli.matching.scoring import emission_scores, frame_fits
from aligncli.matching.skips import settle_skips
from aligncli.matching.viterbi import viterbi
from aligncli.matching.words import WordModel, group_of, min_frames

TEXT_DEVIATIONS = 3.0  # above chance, which almost no foreign transcript reaches


class Match(NamedTuple):
    """An utterance's `Segments`, with refined edges, and how well they fit."""

    word_indices: np.ndarray
    phones: np.ndarray
    edges: np.ndarray
    fit: Judgement


@dataclass(frozen=True)
class Matcher:
    model: Model
    distance: Distance
    prior_weight: float = 0.0
    refine: bool = True
    exact: bool = False  # whether to take the transcript on trust

    def match(
        self, encoded: torch.Tensor, spans: Sequence[Span], texts: Sequence[Sequence[WordModel]]
    ) -> list[Match]:
        """One match for each span of `encoded`, with its text. Raises `NoPathError`.

        The texts' phones are all of one group.
        """
        model, costs, units = self.model, self.model.config.costs, self.units(chain(*texts))
        graphs = [
            build_graph(words, units, costs, self.exact, hurried=_is_tight(words, end - start))
            for words, (start, end) in zip(texts, spans, strict=True)
        ]
        scores = self.scores(encoded, units)
        paths = viterbi(scores, spans, graphs, self.prior_weight)
        for path, words, (start, end) in zip(paths, texts, spans, strict=True):
            settle_skips(path, words, Forcer(scores[start:end], units, costs, self.prior_weight))

        fits = frame_fits(model, scores, units.group, spans, paths, self.distance)
        found = [path.segments() for path in paths]
        edges = refine(model, encoded, spans, found) if self.refine else [x.edges for x in found]
        return [
            Match(x.word_indices, x.phones, times, judge(model, x, fits[:, start:end], words))
            for x, times, words, (start, end) in zip(found, edges, texts, spans, strict=True)
        ]

    def match_one(self, encoded: torch.Tensor, words: Sequence[WordModel]) -> Match:
        return self.match(encoded, [(0, len(encoded))], [words])[0]

    def beats_chance(self, encoded: torch.Tensor, words: Sequence[WordModel]) -> bool:
        units = self.units(words)
        forcer = Forcer(self.scores(encoded, units), units, self.model.config.costs)
        return forcer.beats_chance(range(len(encoded)), words, TEXT_DEVIATIONS)

    def units(self, words: Iterable[WordModel]) -> Units:
        return self.model.encoder.units(group_of(words, self.model.inventory))

    def scores(self, encoded: torch.Tensor, units: Units) -> torch.Tensor:
        return emission_scores(self.model, encoded, units, self.distance)

    def mel_scores(self, mels: torch.Tensor, units: Units) -> torch.Tensor:
        return self.scores(self.model.encode_one(mels), units)


def _is_tight(words: Sequence[WordModel], frames: int) -> bool:
    """Whether the words fit only if phones may drop a state, as in a clip cut round one word."""
    return min_frames(words) > frames >= min_frames(words, hurried=True)
