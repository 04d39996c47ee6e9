"""What the networks learn from. Every lesson is a cross-entropy; they differ in their targets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.encoder import Distance
from aligncli.acoustic.inventory import PAUSE, STATES, Units
from aligncli.acoustic.mels import STEPS_PER_FRAME
from aligncli.acoustic.model import Model
from aligncli.acoustic.packing import Span
from aligncli.acoustic.refiner import REACH, shifts
from aligncli.matching.graph import FIRST_KEY, Graph, Variants, build_graph, fill_any_sound
from aligncli.search import best_paths
from aligncli.training.augment import Rng, augment, background, retime
from aligncli.training.examples import Labels
from aligncli.training.gaussians import Gaussians, occupancy

EDGE_STATE = 3.0  # frames that a phone's first and last state take at most
SEARCH_ERROR = 1.2  # frames by which the search misses a boundary, on average
BOUNDARY_WEIGHT = 0.5


class Transcribed(NamedTuple):
    mels: torch.Tensor
    words: Sequence[Variants]


class Labelled(NamedTuple):
    mels: torch.Tensor
    labels: Labels


def warm_start_loss(
    model: Model, batch: Sequence[Transcribed], distance: Distance, rng: Rng, teacher: Gaussians
) -> torch.Tensor:
    """Agree with the Gaussians, who hear the speech clean."""
    scores, spans, graphs, units = _listen(model, batch, distance, rng)
    targets = torch.zeros(len(scores), FIRST_KEY + scores.shape[1])
    for (mels, _), graph, (start, end) in zip(batch, graphs, spans, strict=True):
        targets[start:end] = occupancy(teacher.scores(mels, units), graph)
    return _key_loss(scores, targets[:, FIRST_KEY:], units)


def forward_sum_loss(
    model: Model, batch: Sequence[Transcribed], distance: Distance, rng: Rng, binarisation: float
) -> torch.Tensor:
    """Raise the sum over all paths and, by the weight of `binarisation`, the best path alone.

    The gradient of the forward sum is each key's share of each frame, so that is the target.
    """
    scores, spans, graphs, units = _listen(model, batch, distance, rng)
    table = torch.nn.functional.pad(scores.detach().cpu(), (FIRST_KEY, 0))
    fill_any_sound(table, len(model.membership))
    nodes = best_paths(table, spans, [graph.lattice for graph in graphs]).numpy()
    targets = torch.zeros_like(table)
    for graph, (start, end) in zip(graphs, spans, strict=True):
        if nodes[start] >= 0:
            targets[start:end] = (1 - binarisation) * occupancy(table[start:end], graph)
            best = graph.lattice.keys[nodes[start:end]].astype(np.int64)
            targets[np.arange(start, end), best] += binarisation
    return _key_loss(scores, targets[:, FIRST_KEY:], units)


def label_loss(
    model: Model, batch: Sequence[Labelled], distance: Distance, rng: Rng
) -> torch.Tensor:
    """Find the labelled states and boundaries again in speech that has been made harder."""
    batch = [_vary(*item, rng) for item in batch]
    units = model.encoder.units()
    keys = [_frame_keys(labels, len(mels) // STEPS_PER_FRAME, units) for mels, labels in batch]
    heard, spans = model.hear([mels.to(model.device) for mels, _ in batch])
    queries, features = model.split(heard)
    scores = model.encoder.scores(queries, model.encoder.keys(units), distance)
    targets = torch.zeros(scores.shape)
    times, phones = [], []
    for (_, labels), key, (start, end) in zip(batch, keys, spans, strict=True):
        targets[start + np.flatnonzero(key >= 0), key[key >= 0]] = 1
        inner = labels.edges[1:-1]
        placed = labels.placed.astype(bool) & (inner > 0) & (inner < end - start)
        times.append(start + inner[placed])
        phones.append(np.c_[labels.phones[:-1], labels.phones[1:]][placed])
    boundaries = _boundary_loss(model, features, np.concatenate(times), np.concatenate(phones), rng)
    return _key_loss(scores, targets, units) + BOUNDARY_WEIGHT * boundaries


def _listen(
    model: Model, batch: Sequence[Transcribed], distance: Distance, rng: Rng
) -> tuple[torch.Tensor, list[Span], list[Graph], Units]:
    """The scores of mildly changed speech, with each transcript's span of them and its graph."""
    units = model.encoder.units()
    graphs = [build_graph(words, units, exact=True) for _, words in batch]
    packed, spans = model.pack([augment(mels, rng, False).to(model.device) for mels, _ in batch])
    scores = model.encoder.scores(
        model.encoder.queries(packed), model.encoder.keys(units), distance
    )
    return scores, spans, graphs, units


def _key_loss(scores: torch.Tensor, targets: torch.Tensor, units: Units) -> torch.Tensor:
    targets = targets.to(scores.device)
    if units.radius:  # half goes to the phone with no context, which keeps both on one scale
        plain = torch.tensor(units.phones)[:, None] * STATES + torch.arange(STATES)
        targets = targets.index_add(1, plain.flatten().to(scores.device), targets) / 2
    # With the keys' frequencies given for free, scores learn to be likelihoods: otherwise
    # the search would favour common phones.
    counts = targets.sum(0)
    log_chances = (scores + (counts + 0.1).log()).log_softmax(1)
    return -torch.dot(log_chances.flatten(), targets.flatten()) / (counts.sum() + 1)


def _boundary_loss(
    model: Model, features: torch.Tensor, times: np.ndarray, phones: np.ndarray, rng: Rng
) -> torch.Tensor:
    errors = rng.laplace(0, SEARCH_ERROR, len(times)).clip(1 - REACH, REACH - 1)
    frames = np.rint(times + errors).astype(np.int64)
    frame, wanted, pairs = (
        torch.from_numpy(column).to(model.device) for column in (frames, times - frames, phones)
    )
    logits = model.refiner.logits(features, frame, model.encoder.sounds[pairs])
    nearness = 1 - (shifts(model.device) - wanted.float()[:, None]).abs() * STEPS_PER_FRAME
    return -(logits.log_softmax(1) * nearness.clamp(min=0)).sum() / (len(times) + 1)


def _vary(mels: torch.Tensor, labels: Labels, rng: Rng) -> Labelled:
    """Another tempo, voice and channel. Some are cut short, as clips of single words are."""
    frames, edges = len(mels) // STEPS_PER_FRAME, labels.edges
    if rng.random() < 0.02:
        frames, pause = int(rng.integers(50, 400)), np.array([PAUSE])
        room = Labels(pause - 1, pause, np.array([-9.0, frames + 9]), pause == PAUSE, pause[:0])
        return Labelled(background(frames * STEPS_PER_FRAME, rng), room)
    if rng.random() < 0.5:
        mels, edges = retime(mels, edges, rng)
        frames = len(mels) // STEPS_PER_FRAME
    if rng.random() < 0.3 and frames > 60:
        length = rng.integers(50, min(frames, 300))
        start = rng.integers(frames - length)
        mels, edges = mels[start * STEPS_PER_FRAME :][: length * STEPS_PER_FRAME], edges - start
    varied = Labels(labels.words, labels.phones, edges, labels.trusted, labels.placed)
    return Labelled(augment(mels, rng), varied)


def _frame_keys(labels: Labels, frames: int, units: Units) -> np.ndarray:
    """The key that each frame should choose, or -1 where the labels are not to be trusted."""
    numbers = labels.phones.copy()
    if units.radius:
        for word in np.unique(labels.words[labels.words >= 0]):
            numbers[labels.words == word] = units.of(labels.phones[labels.words == word].tolist())
    middles = np.arange(frames) + 0.5
    segments = (np.searchsorted(labels.edges, middles) - 1).clip(0, len(numbers) - 1)
    start, end = labels.edges[segments], labels.edges[segments + 1]
    edge = np.minimum((end - start) / STATES, EDGE_STATE)
    states = (middles > start + edge).astype(np.int64) + (middles > end - edge)
    return np.where(labels.trusted[segments], numbers[segments] * STATES + states, -1)
