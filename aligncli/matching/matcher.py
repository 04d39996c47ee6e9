"""Runs the steps that match encoded audio to its words: search, resegment, refine and judge."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.encoder import Distance
from aligncli.acoustic.inventory import STATES, Units
from aligncli.acoustic.model import Model
from aligncli.acoustic.packing import Span
from aligncli.matching.forcing import Forcer
from aligncli.matching.graph import Graph, build_graph
from aligncli.matching.judging import Judgement, judge
from aligncli.matching.paths import Path
from aligncli.matching.refinement import refine
from aligncli.matching.resegmentation import SURE, resegment
from aligncli.matching.scoring import emission_scores, frame_fits
from aligncli.matching.skips import settle_skips
from aligncli.matching.viterbi import viterbi
from aligncli.matching.words import WordModel, group_of, min_frames

TEXT_DEVIATIONS = 2.5  # above chance, which almost no foreign transcript reaches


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
        self,
        encoded: torch.Tensor,
        spans: Sequence[Span],
        texts: Sequence[Sequence[WordModel]],
        units: Units | None = None,
    ) -> list[Match]:
        """One match for each span of `encoded`, with its text. Raises `NoPathError`.

        The texts' phones are all of one group. Give its `units` if they may have none at all.
        """
        units = units or self.units(chain(*texts))
        graphs = [
            self._graph(words, units, end - start)
            for words, (start, end) in zip(texts, spans, strict=True)
        ]
        return self._follow(graphs, encoded, self.scores(encoded, units), units, spans, texts)

    def match_one(self, encoded: torch.Tensor, words: Sequence[WordModel]) -> Match:
        return self.match(encoded, [(0, len(encoded))], [words])[0]

    def poor_reading(self, encoded: torch.Tensor, words: Sequence[WordModel]) -> Match | None:
        """Every word timed, if the audio is this text after all, as a learner might read it."""
        units, frames = self.units(words), len(encoded)
        graph = replace(self, exact=True)._graph(words, units, frames)
        scores = self.scores(encoded, units)
        forcer = Forcer(scores, units, self.model.config.costs)
        if not forcer.beats_chance(range(frames), words, TEXT_DEVIATIONS):
            return None
        return self._follow([graph], encoded, scores, units, [(0, frames)], [words])[0]

    def units(self, words: Iterable[WordModel]) -> Units:
        return self.model.encoder.units(group_of(words, self.model.inventory))

    def scores(self, encoded: torch.Tensor, units: Units) -> torch.Tensor:
        return emission_scores(self.model, encoded, units, self.distance)

    def mel_scores(self, mels: torch.Tensor, units: Units) -> torch.Tensor:
        return self.scores(self.model.encode_one(mels), units)

    def _follow(
        self,
        graphs: Sequence[Graph],
        encoded: torch.Tensor,
        scores: torch.Tensor,
        units: Units,
        spans: Sequence[Span],
        texts: Sequence[Sequence[WordModel]],
    ) -> list[Match]:
        model, costs = self.model, self.model.config.costs
        paths = viterbi(scores, spans, graphs, self.prior_weight)
        for path, words, (start, end) in zip(paths, texts, spans, strict=True):
            settle_skips(path, words, Forcer(scores[start:end], units, costs, self.prior_weight))

        # From here on the utterances are in a row, so that each step is taken once for them all.
        rows, path = np.concatenate([np.arange(*span) for span in spans]), Path.joined(paths)
        bounds = np.cumsum([0, *(own.opens.sum() for own in paths)])
        margins = np.full(bounds[-1] + 1, SURE)
        if costs.duration and not self.prior_weight:  # which would undo what the prior did
            path, margins = resegment(model, scores, rows, path, bounds)
        segments = indices, phones, edges = path.segments()
        fits = frame_fits(model, scores, units.group, rows, path, self.distance)
        shares = list(pairwise(bounds.tolist()))
        if self.refine:
            times = refine(model, encoded, rows, segments, bounds)
        else:
            times = [edges[first : end + 1] - edges[first] for first, end in shares]
        judgements = judge(model, segments, bounds, fits, margins, texts)
        return [
            Match(indices[first:end], phones[first:end], own, judgement)
            for (first, end), own, judgement in zip(shares, times, judgements, strict=True)
        ]

    def _graph(self, words: Sequence[WordModel], units: Units, frames: int) -> Graph:
        """Phones may drop a state if the words fit only so, as in a clip cut round one word."""
        build = partial(build_graph, words, units, self.model.config.costs, self.exact)
        graph = build()
        has_room = STATES * graph.positions[-1] <= frames  # for even the first variants
        if not has_room and min_frames(words) > frames >= min_frames(words, hurried=True):
            return build(hurried=True)
        return graph
