"""Gives the segments of a path their distances, and its words their confidence."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.confidence import FEATURES, Places, SegmentFits, word_features
from aligncli.acoustic.durations import phrase_places
from aligncli.acoustic.inventory import PAUSE
from aligncli.acoustic.model import Model
from aligncli.matching.graph import FILLER
from aligncli.matching.paths import Segments
from aligncli.matching.scoring import FrameFits
from aligncli.matching.words import WordModel


class Judgement(NamedTuple):
    distances: np.ndarray  # [segments]
    posteriors: np.ndarray  # [segments] of its base phone, from the audio alone
    words: np.ndarray  # the indices of those that were spoken and have a pronunciation
    features: np.ndarray  # [words, FEATURES]
    confidences: np.ndarray  # [words]
    untranscribed: np.ndarray  # [frames] in a filler, how like speech it is: over 1, it is speech


def judge(
    model: Model,
    segments: Segments,
    bounds: np.ndarray,
    fits: FrameFits,
    margins: np.ndarray,
    texts: Sequence[Sequence[WordModel]],
) -> list[Judgement]:
    """For utterances in a row, with their edges' `margins`. `bounds` are the edges between them."""
    indices, phones, edges = segments
    frames = edges[1:] - edges[:-1]
    distance, deficit, nll, pause_nll = np.add.reduceat(fits, edges[:-1], axis=1) / frames
    spoken = np.flatnonzero(phones != PAUSE)
    owners = np.searchsorted(bounds, spoken, "right") - 1
    firsts = np.flatnonzero(np.diff([indices[spoken], owners], prepend=-1).any(0))
    words, utterances = indices[spoken[firsts]], owners[firsts]
    shares = list(pairwise(np.searchsorted(utterances, range(len(bounds))).tolist()))

    features = np.zeros((0, FEATURES), np.float32)
    if len(words):
        outer = np.stack([spoken[firsts], spoken[np.append(firsts[1:], 0) - 1] + 1])  # edges
        limits = np.stack([bounds[utterances], bounds[utterances + 1]])
        beside = np.where(outer == limits, -1, [outer[0] - 1, outer[1]])
        (starts, ends), (earliest, latest) = edges[outer], edges[limits]
        before = starts - np.maximum(np.append(0, ends[:-1]), earliest)
        after = np.minimum(np.append(starts[1:], edges[-1]), latest) - ends
        breaks = np.concatenate(
            [_breaks(text, words[a:b]) for text, (a, b) in zip(texts, shares, strict=True) if b > a]
        )
        usual = np.exp(model.durations.means(phones, phrase_places(phones, frames, bounds)))
        features = word_features(
            SegmentFits(deficit, nll, pause_nll, frames, usual, margins[:-1], margins[1:]),
            Places(spoken, firsts, beside, np.where(breaks.T, 0, [before, after]), utterances),
            model.inventory.group_of(phones).english,
        )
    odds = model.confidence(torch.from_numpy(features).to(model.device, non_blocking=True))
    confidences = odds.sigmoid().cpu().numpy()

    distances, posteriors = distance.clip(0), np.exp(-nll).clip(max=1)
    speech = fits.pause_nll / model.config.costs.speech_nll
    untranscribed = speech * (indices == FILLER).repeat(frames)
    return [
        Judgement(
            distances[first:end],
            posteriors[first:end],
            words[a:b],
            features[a:b],
            confidences[a:b],
            untranscribed[edges[first] : edges[end]],
        )
        for (first, end), (a, b) in zip(pairwise(bounds.tolist()), shares, strict=True)
    ]


def _breaks(text: Sequence[WordModel], words: np.ndarray) -> np.ndarray:
    """[words, 2]: whether the text gives a reason to stop before each, and after it."""
    edges = np.array(
        [*(text[word].starts_phrase for word in words.tolist()), text[words[-1]].ends_phrase], bool
    )
    return np.stack([edges[:-1], edges[1:]], 1)
