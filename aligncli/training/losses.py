"""The training losses. Each is a cross-entropy over the keys, and they differ in their targets."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch

from aligncli.acoustic.durations import frame_states
from aligncli.acoustic.encoder import Distance
from aligncli.acoustic.features import SUBFRAMES
from aligncli.acoustic.inventory import PAUSE, STATES, Units
from aligncli.acoustic.model import Model
from aligncli.acoustic.packing import Span
from aligncli.acoustic.precision import mixed_precision
from aligncli.matching.graph import FIRST_KEY, SILENCE, Graph, build_graph
from aligncli.matching.scoring import fill_first_columns
from aligncli.matching.words import group_of
from aligncli.training.augment import Augmenter
from aligncli.training.cache import Labels
from aligncli.training.gaps import SHORT_PAUSE_FRAMES
from aligncli.training.gmm import COSTS, GMM, key_posteriors
from aligncli.training.sampling import Labelled, Rng, Transcribed

SEARCH_ERROR = 1.2  # frames by which the search misses a boundary, on average
BOUNDARY_WEIGHT = 0.5  # of the refiner's loss, which also shapes the queries that it reads
PRIOR_WEIGHT = 1.0  # as published


def warm_start_loss(
    model: Model,
    batch: Sequence[Transcribed],
    distance: Distance,
    rng: Rng,
    augmenter: Augmenter,
    teacher: GMM,
) -> torch.Tensor:
    """Against the GMM's state posteriors, which come from the unaugmented audio."""
    units, graphs, scores, spans = _attend(model, batch, distance, rng, augmenter)
    targets = torch.zeros(len(scores), FIRST_KEY + scores.shape[1])
    for (mels, _), graph, (start, end) in zip(batch, graphs, spans, strict=True):
        targets[start:end] = key_posteriors(teacher.scores(mels, units), graph)
    return _key_loss(scores, targets[:, FIRST_KEY:], units)


def forward_sum_loss(
    model: Model,
    batch: Sequence[Transcribed],
    distance: Distance,
    rng: Rng,
    augmenter: Augmenter,
    binarisation: float,
) -> torch.Tensor:
    """The forward-sum loss and, by the weight of `binarisation`, that of the Viterbi path alone.

    Both see the attention with the beta-binomial prior, whose clock stops in pauses. The gradient
    of the forward sum is each key's posterior in each frame, so that is the target.
    """
    units, graphs, scores, spans = _attend(model, batch, distance, rng, augmenter)
    table = torch.nn.functional.pad(scores.detach().cpu(), (FIRST_KEY, 0))
    fill_first_columns(table, units.group, COSTS)
    speaking = (table[:, FIRST_KEY:].argmax(1) // STATES != PAUSE).float()
    targets = torch.zeros_like(table)
    for graph, (start, end) in zip(graphs, spans, strict=True):
        own, clock = table[start:end], speaking[start:end]
        targets[start:end] = key_posteriors(own, graph, PRIOR_WEIGHT, clock, binarisation)
    return _key_loss(scores, targets[:, FIRST_KEY:], units)


def label_loss(
    model: Model, batch: Sequence[Labelled], distance: Distance, rng: Rng
) -> torch.Tensor:
    """Against stored labels: their states for the encoder, and their boundaries for the refiner."""
    units = model.encoder.units(model.inventory.group_of(chain(*(x.labels.phones for x in batch))))
    keys = [_frame_keys(labels, len(mels) // SUBFRAMES, units) for mels, labels in batch]
    encoded, spans = model.encode([mels for mels, _ in batch])
    queries, features = model.split(encoded)
    scores = model.encoder.scores(queries, model.encoder.keys(units), distance)
    wanted, times, phones = np.full((len(scores), 1), -1), [], []
    for (_, labels), key, (start, end) in zip(batch, keys, spans, strict=True):
        wanted[start:end, 0] = key
        inner = labels.edges[1:-1]
        placed = labels.placed.astype(bool) & (inner > 0) & (inner < end - start)
        times.append(start + inner[placed])
        phones.append(np.c_[labels.phones[:-1], labels.phones[1:]][placed])
    chosen = torch.from_numpy(wanted).to(model.device)
    targets = torch.zeros_like(scores).scatter_(1, chosen.clamp(min=0), (chosen >= 0).float())
    boundaries = _boundary_loss(model, features, np.concatenate(times), np.concatenate(phones), rng)
    return _key_loss(scores, targets, units) + BOUNDARY_WEIGHT * boundaries


def _attend(
    model: Model, batch: Sequence[Transcribed], distance: Distance, rng: Rng, augmenter: Augmenter
) -> tuple[Units, list[Graph], torch.Tensor, list[Span]]:
    """The texts' units and graphs, the scores of the audio in other voices, and its spans."""
    encoder = model.encoder
    units = encoder.units(group_of(batch[0].words, model.inventory))
    graphs = [build_graph(words, units, COSTS, exact=True) for _, words in batch]
    packed, spans = model.pack([augmenter.revoice(mels, rng) for mels, _ in batch])
    with mixed_precision(model.device, model.config.mixed_precision):
        queries = encoder.queries(packed)
    return units, graphs, encoder.scores(queries.float(), encoder.keys(units), distance), spans


def _key_loss(scores: torch.Tensor, targets: torch.Tensor, units: Units) -> torch.Tensor:
    targets = targets.to(scores.device)
    if units.radius:  # half goes to the monophone, which keeps both kinds of key on one scale
        plain = torch.tensor(units.monophones)[:, None] * STATES + torch.arange(STATES)
        targets = targets.index_add(1, plain.flatten().to(scores.device), targets) / 2
    # With the keys' log priors added, scores learn to be likelihoods. As posteriors, they would
    # make the search favour common phones.
    counts = targets.sum(0)
    log_posteriors = (scores + (counts + 0.1).log()).log_softmax(1)
    return -torch.dot(log_posteriors.flatten(), targets.flatten()) / (counts.sum() + 1)


def _boundary_loss(
    model: Model, features: torch.Tensor, times: np.ndarray, phones: np.ndarray, rng: Rng
) -> torch.Tensor:
    """The refiner must find each boundary from a frame that is as far out as the search's are."""
    refiner = model.refiner
    errors = rng.laplace(0, SEARCH_ERROR, len(times))
    frames = np.rint(times + errors.clip(1 - refiner.max_shift, refiner.max_shift - 1)).astype(int)
    frame, wanted, pairs = (
        torch.from_numpy(column).to(model.device) for column in (frames, times - frames, phones)
    )
    logits = refiner.logits(features, frame, model.encoder.bases[pairs])
    nearness = 1 - (refiner.shifts - wanted.float()[:, None]).abs() * SUBFRAMES
    return -(logits.log_softmax(1) * nearness.clamp(min=0)).sum() / (len(times) + 1)


def _frame_keys(labels: Labels, frames: int, units: Units) -> np.ndarray:
    """The key that each frame should choose, or -1 where the labels are not to be trusted."""
    indices = labels.word_indices
    numbers = np.array([units.group.places[phone] for phone in labels.phones.tolist()])
    for at in np.flatnonzero((indices == SILENCE) & (np.diff(labels.edges) <= SHORT_PAUSE_FRAMES)):
        if tuple(labels.phones[max(at - 1, 0) : at + 2 : 2]) in units.group.junctions:
            numbers[at] = units.group.places[units.group.short_pause]
    if units.radius:
        for word in np.unique(indices[indices >= 0]):
            numbers[indices == word] = units.of(labels.phones[indices == word].tolist())
    segments, states = frame_states(labels.edges, frames)
    return np.where(labels.trusted[segments], numbers[segments] * STATES + states, -1)
