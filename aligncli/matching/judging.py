"""Gives the segments of a path their distances, and its words their confidence."""

from collections.abc import Sequence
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
    model: Model, segments: Segments, fits: np.ndarray, text: Sequence[WordModel]
) -> Judgement:
    """`fits` are the utterance's `frame_fits`."""
    indices, phones, edges = segments
    frames = edges[1:] - edges[:-1]
    distance, deficit, nll, pause_nll = np.add.reduceat(fits, edges[:-1], axis=1) / frames
    spoken = np.flatnonzero(phones != PAUSE)
    words, firsts = np.unique(indices[spoken], return_index=True)
    features = np.zeros((0, FEATURES), np.float32)
    if len(words):
        starts, ends = edges[spoken[firsts]], edges[spoken[np.append(firsts[1:], 0) - 1] + 1]
        pauses = np.append(starts, edges[-1]) - np.append(0, ends)
        breaks = [text[word].starts_phrase for word in words.tolist()] + [
            text[words[-1]].ends_phrase
        ]
        phone_fits = PhoneFits(frames[spoken], deficit[spoken], nll[spoken], pause_nll[spoken])
        features = word_features(phone_fits, firsts, np.where(breaks, 0, pauses))
    odds = model.confidence(torch.from_numpy(features).to(model.device))
    untranscribed = (indices == FILLER).repeat(frames) & (fits[3] > model.config.costs.speech_nll)
    posteriors, confidences = np.exp(-nll).clip(max=1), odds.sigmoid().cpu().numpy()
    return Judgement(distance.clip(0), posteriors, words, features, confidences, untranscribed)
