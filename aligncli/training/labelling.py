"""A model labels its own examples, for the next stage of training to learn from."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from aligncli.acoustic.durations import phrase_places
from aligncli.acoustic.inventory import PAUSE
from aligncli.acoustic.model import Model
from aligncli.matching.graph import SILENCE
from aligncli.matching.matcher import Match, Matcher
from aligncli.matching.paths import Segments
from aligncli.threads import ordered_map
from aligncli.training.cache import Example, FeatureCache, Labels
from aligncli.training.gaps import Gaps
from aligncli.training.landmarks import Landmarks
from aligncli.training.parallel import parallel_map
from aligncli.training.training_set import TrainingSet

MIN_CONFIDENCE = 0.2  # of a word to learn from: low, since hard words teach the most
MIN_TRUSTED_SHARE = 0.5  # of an example's words, below which its transcript is probably wrong
DURATION_EXAMPLES = 30_000

Labeller = Callable[[Example, Match], Labels]


def label(
    data: TrainingSet, matcher: Matcher, numbers: Sequence[int], labeller: Labeller | None = None
) -> None:
    """Align the examples and store their labels, which by default are at the landmarks."""
    landmarks, gaps = Landmarks(matcher.model.inventory), Gaps(matcher.model.inventory)

    def label_one(number: int) -> Labels:
        example = data.cache[number]
        mels = data.cache.mels(example)
        match = matcher.match_one(matcher.model.encode_one(mels), example.words)
        if labeller:
            return labeller(example, match)
        return landmark_labels(match, mels.numpy(), landmarks, gaps)

    spread = ordered_map if labeller else parallel_map  # a labeller may keep notes
    for at, labels in enumerate(spread(label_one, numbers, data.settings.threads)):
        data.cache.write_labels(numbers[at], labels)
        data.settings.report("Labelling", at + 1, len(numbers))


def landmark_labels(match: Match, mels: np.ndarray, landmarks: Landmarks, gaps: Gaps) -> Labels:
    """The model's own segments, moved to their landmarks, with a pause in any room at the ends."""
    edges = np.r_[0, landmarks(mels, match.edges, match.phones), match.edges[-1]]
    words, phones = np.r_[SILENCE, match.word_indices, SILENCE], np.r_[PAUSE, match.phones, PAUSE]
    kept = slice(int(edges[1] < 1), len(words) - int(edges[-1] - edges[-2] < 1))
    edges = np.r_[0, edges[1:][kept][:-1], edges[-1]]
    words, phones, edges = gaps(mels, Segments(words[kept], phones[kept], edges))

    confident = match.fit.words[match.fit.confidences > MIN_CONFIDENCE]
    trusted = (words == SILENCE) | np.isin(words, confident)
    placed = trusted[:-1] & trusted[1:] & ((phones[:-1] != PAUSE) | (phones[1:] != PAUSE))
    return Labels(words, phones, edges, trusted, placed)


def learn_durations(model: Model, cache: FeatureCache, numbers: Sequence[int]) -> None:
    """From the trusted phones of those labelled examples, or of enough of them."""
    columns = []
    for labels in map(cache.labels, numbers[:: 1 + len(numbers) // DURATION_EXAMPLES]):
        phones, frames = labels.phones, np.diff(labels.edges)
        places = phrase_places(phones, frames, np.array([0, len(phones)]))
        columns.append([x[labels.trusted & (phones != PAUSE)] for x in (phones, places, frames)])
    model.durations.fit(*map(np.concatenate, zip(*columns, strict=True)))


def believed(cache: FeatureCache, numbers: Iterable[int]) -> list[int]:
    """The labelled examples in which enough of the transcript was found."""

    def is_believed(number: int) -> bool:
        labels, words = cache.labels(number), cache[number].words
        found = np.unique(labels.word_indices[labels.trusted & (labels.word_indices >= 0)])
        return len(found) >= MIN_TRUSTED_SHARE * sum(bool(word.variants) for word in words)

    return list(filter(is_believed, numbers))
