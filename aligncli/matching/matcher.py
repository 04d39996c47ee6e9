"""Matches pieces of what was heard to their words: scores, search, refinement and confidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.encoder import Distance
from aligncli.acoustic.inventory import PAUSE, Units
from aligncli.acoustic.judge import CLUES, word_clues
from aligncli.acoustic.model import Model
from aligncli.acoustic.packing import Span
from aligncli.acoustic.refiner import median_shift
from aligncli.matching.graph import (
    ANY_SOUND,
    FILLER,
    FIRST_KEY,
    Graph,
    Variants,
    build_graph,
    fill_any_sound,
    with_prior,
)
from aligncli.matching.segments import Segments, Trace, settle_skips
from aligncli.search import best_paths

SHORTEST = 0.5  # frames that refinement leaves to a segment
NOT_A_PAUSE = 2.0  # the surprise of calling a frame a pause, above which it is something else
LEAST_LIKELY = 1e-6  # so that one freak frame cannot condemn a word


class Match(NamedTuple):
    """A piece as gapless segments, each a phone, a pause or a filler. Times are in frames."""

    owners: np.ndarray  # a word's index in the piece, SILENCE or FILLER
    phones: np.ndarray  # PAUSE, unless it belongs to a word with a pronunciation
    edges: np.ndarray  # [segments + 1]
    distances: np.ndarray
    chances: np.ndarray  # that its frames are of its sound, judged by ear alone
    judged: np.ndarray  # the words that were spoken and have a pronunciation
    clues: np.ndarray  # [judged, CLUES]
    confidences: np.ndarray  # [judged]
    untranscribed: np.ndarray  # [frames] whether it is in a filler, and sounds like no pause


@dataclass(frozen=True)
class Matcher:
    model: Model
    distance: Distance
    prior_weight: float = 0.0
    refine: bool = True
    exact: bool = False  # whether to take the transcript on trust

    def match(
        self, heard: torch.Tensor, spans: Sequence[Span], texts: Sequence[Sequence[Variants]]
    ) -> list[Match]:
        """One match for each span of `heard`, with its text."""
        units = self.model.encoder.units()
        graphs = [build_graph(words, units, self.exact) for words in texts]
        scores = self.scores(heard, units)
        paths = [
            Trace.through(*x) for x in zip(graphs, self.search(scores, spans, graphs), strict=True)
        ]
        for path, words, (start, _) in zip(paths, texts, spans, strict=True):
            settle_skips(path, words, partial(self._force, scores[start:], units, words))

        fits = self._fits(scores, spans, paths)
        cut = [path.segments() for path in paths]
        refined = self._refine(heard, spans, cut) if self.refine else [x.edges for x in cut]
        return [
            self._judge(segments, times, fits[:, start:end])
            for segments, times, (start, end) in zip(cut, refined, spans, strict=True)
        ]

    def scores(self, heard: torch.Tensor, units: Units) -> torch.Tensor:
        """[frames, keys], for the units so far."""
        keys = self.model.encoder.keys(units)
        # The first key twice, to make room for ANY_SOUND without copying the scores.
        keys = torch.cat([keys[:1], keys])
        scores = self.model.encoder.scores(self.model.split(heard)[0], keys, self.distance)
        return fill_any_sound(scores, len(self.model.membership))

    def search(
        self, scores: torch.Tensor, spans: Sequence[Span], graphs: Sequence[Graph]
    ) -> list[np.ndarray]:
        if not self.prior_weight:
            nodes = best_paths(scores, spans, [graph.lattice for graph in graphs]).cpu().numpy()
            return [nodes[start:end] for start, end in spans]
        paths = []
        for (start, end), graph in zip(spans, graphs, strict=True):
            table, lattice = with_prior(scores[start:end], graph, self.prior_weight)
            paths.append(best_paths(table, [(0, len(table))], [lattice]).cpu().numpy())
        return paths

    def _force(
        self,
        scores: torch.Tensor,
        units: Units,
        text: Sequence[Variants],
        frames: range,
        words: range,
    ) -> Trace:
        graph = build_graph(text[words.start : words.stop], units, exact=True, hurried=True)
        (nodes,) = self.search(scores[frames.start : frames.stop], [(0, len(frames))], [graph])
        return Trace.through(graph, nodes, words.start)

    def _fits(
        self, scores: torch.Tensor, spans: Sequence[Span], paths: Sequence[Trace]
    ) -> np.ndarray:
        """[3, frames]: each frame's distance, gap and surprise (see `word_clues`)."""
        chosen = np.zeros((2, len(scores), 1), np.int64)
        for (start, end), path in zip(spans, paths, strict=True):
            chosen[:, start:end, 0] = path.keys, path.phones
        keys, phones = torch.from_numpy(chosen).to(scores.device)
        own = scores.gather(1, keys)[:, 0]
        inventory = scores[:, FIRST_KEY : FIRST_KEY + len(self.model.membership)]
        best = inventory.amax(1)
        # Each sound's likelihood, against the best key's. Denormals would be slow.
        sounds = (inventory - best[:, None]).clamp_(min=-30).exp_() @ self.model.membership
        chance = sounds.gather(1, self.model.encoder.sounds[phones])[:, 0] / sounds.sum(1)
        own = torch.where(keys[:, 0] == ANY_SOUND, best, own)
        distance = own / -self.model.encoder.temperature(self.distance)
        return torch.stack([distance, best - own, -(chance + LEAST_LIKELY).log()]).cpu().numpy()

    def _refine(
        self, heard: torch.Tensor, spans: Sequence[Span], cut: Sequence[Segments]
    ) -> list[np.ndarray]:
        rows = []
        for (start, _), (_, phone, edge) in zip(spans, cut, strict=True):
            lengths = edge[1:] - edge[:-1]
            rows.append(
                np.stack([start + edge[1:-1], phone[:-1], phone[1:], lengths[:-1], lengths[1:]])
            )
        table = torch.from_numpy(np.concatenate(rows, 1).T).to(heard.device)
        sounds = self.model.encoder.sounds[table[:, 1:3]]
        logits = self.model.refiner.logits(self.model.split(heard)[1], table[:, 0], sounds)
        shifts = median_shift(logits, table[:, 3:]) * (sounds != PAUSE).any(1)
        each = np.split(shifts.cpu().numpy(), np.cumsum([row.shape[1] for row in rows[:-1]]))
        return [moved(x.edges, shift) for x, shift in zip(cut, each, strict=True)]

    def _judge(self, segments: Segments, refined: np.ndarray, fits: np.ndarray) -> Match:
        owners, phones, edges = segments
        frames = edges[1:] - edges[:-1]
        distance, gap, surprise = np.add.reduceat(fits, edges[:-1], axis=1) / frames
        spoken = phones != PAUSE
        judged, firsts = np.unique(owners[spoken], return_index=True)
        clues = np.zeros((0, CLUES), np.float32)
        if len(judged):
            clues = word_clues(frames[spoken], gap[spoken], surprise[spoken], firsts)
        odds = self.model.judge(torch.from_numpy(clues).to(self.model.device))
        chances, confidences = np.exp(-surprise).clip(max=1), odds.sigmoid().cpu().numpy()
        untranscribed = (owners == FILLER).repeat(frames) & (fits[2] > NOT_A_PAUSE)
        return Match(
            owners,
            phones,
            refined,
            distance.clip(0),
            chances,
            judged,
            clues,
            confidences,
            untranscribed,
        )


def moved(edges: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Shift the inner edges. Those that come too close, or cross, give way equally."""
    margins = SHORTEST * np.arange(len(edges))
    slack = edges - margins
    slack[1:-1] = (slack[1:-1] + shifts).clip(slack[0], slack[-1])
    pushed_on, pushed_back = np.maximum.accumulate(slack), np.minimum.accumulate(slack[::-1])[::-1]
    return (pushed_on + pushed_back) / 2 + margins
