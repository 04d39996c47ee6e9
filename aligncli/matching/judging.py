"""Gives the segments of a path their distances, and its words their confidence."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from aligncli.acoustic.confidence import FEATURES, PhoneFits, word_features
from aligncli.acoustic.inventory import PAUSE
from aligncli.acoustic.model import Model
from aligncli.matching.graph import FILLER
from aligncli.matching.paths import Segments
from aligncli.matching.words import WordModel


class Judgement(NamedTuple):
    distances: np.ndarray  # [segments]
    posteriors: np.ndarray  # [segments] of its base phone, from the audio alone
    words: np.ndarray  # the indices of those that were spoken and have a pronunciation
    features: np.ndarray  # [words, FEATURES]
    confidences: np.ndarray  # [words]
    untranscribed: np.ndarray  # [frames] whether it is speech in a filler


def judge(
    model: Model,
    segments: Segments,
    bounds: np.ndarray,
    fits: np.ndarray,
    texts: Sequence[Sequence[WordModel]],
) -> list[Judgement]:
    """For utterances in a row, with their `frame_fits`. `bounds` are the edges between them."""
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
        starts, ends = edges[spoken[firsts]], edges[spoken[np.append(firsts[1:], 0) - 1] + 1]
        earliest, latest = edges[bounds[utterances]], edges[bounds[utterances + 1]]
        before = starts - np.maximum(np.append(0, ends[:-1]), earliest)
        after = np.minimum(np.append(starts[1:], edges[-1]), latest) - ends
        breaks = np.concatenate(
            [_breaks(text, words[a:b]) for text, (a, b) in zip(texts, shares, strict=True) if b > a]
        )
        phone_fits = PhoneFits(frames[spoken], deficit[spoken], nll[spoken], pause_nll[spoken])
        pauses = np.where(breaks.T, 0, [before, after])
        english = model.inventory.group_of(phones).english
        features = word_features(phone_fits, firsts, pauses, utterances, english)
    odds = model.confidence(torch.from_numpy(features).to(model.device, non_blocking=True))
    confidences = odds.sigmoid().cpu().numpy()

    distances, posteriors = distance.clip(0), np.exp(-nll).clip(max=1)
    untranscribed = (indices == FILLER).repeat(frames) & (fits[3] > model.config.costs.speech_nll)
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
