"""Joins a recording's matched pieces into an `Alignment`, in the transcript's own labels."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from aligncli.acoustic.features import FRAME_RATE
from aligncli.alignment import NOISE, AlignedWord, Alignment, Phone
from aligncli.matching.cutting import Piece
from aligncli.matching.matcher import Match
from aligncli.matching.other_sounds import add_other_sounds
from aligncli.matching.words import NumberedText, Spoken, is_tag
from aligncli.text import Word

Segment = tuple[int, float, float, float, float]  # phone number, start, end, distance, posterior


def assemble(
    transcript: NumberedText,
    matches: Sequence[tuple[Piece, Match]],
    loudness: np.ndarray,
    duration: float,
) -> Alignment:
    segments: list[list[Segment]] = [[] for _ in transcript.models]
    confidences = [0.0] * len(segments)
    in_words = np.zeros(len(loudness), bool)
    for piece, match in matches:
        seconds = (piece.frames.start + match.edges) / FRAME_RATE
        times, fit = seconds.round(4).clip(max=duration), match.fit
        columns = match.phones, times[:-1], times[1:], fit.distances, fit.posteriors
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for index, segment in zip(match.word_indices.tolist(), rows, strict=True):
            if index >= 0:
                segments[piece.words[index]].append(segment)
        for index, confidence in zip(fit.words.tolist(), fit.confidences.tolist(), strict=True):
            confidences[piece.words[index]] = confidence
        frames = np.diff(match.edges.round().astype(int))
        in_words[piece.frames.start : piece.frames.stop] = (match.word_indices >= 0).repeat(frames)

    found = {}
    for index, choices, own, confidence in zip(
        transcript.indices, transcript.choices, segments, confidences, strict=True
    ):
        chosen = choices.get(tuple([segment[0] for segment in own]))
        found[index] = _word(transcript.words[index], index, chosen, own, confidence)
    # A tag claims nothing that could be wrong, even if no sound is found for it.
    words = [
        AlignedWord(word.spelling, index, word.span, (), None, 1.0)
        if is_tag(word)
        else found[index]
        for index, word in enumerate(transcript.words)
    ]
    tags = {index for index in range(len(words)) if index not in found}
    speech = np.concatenate([match.fit.untranscribed for _, match in matches]) * ~in_words
    return Alignment(
        tuple(add_other_sounds(words, tags, speech, in_words, loudness, duration)), duration
    )


def _word(
    word: Word, index: int, chosen: Spoken | None, segments: list[Segment], confidence: float
) -> AlignedWord:
    if chosen is None:  # unspoken, or with no pronunciation
        phones, spoken = [Phone(NOISE, *segment[1:]) for segment in segments], None
    else:
        labels, spoken = word.pronunciations[chosen.number], word.spoken[chosen.number]
        if len(labels) < len(segments):
            edges = pairwise(accumulate(chosen.lengths, initial=0))
            segments = [_joined(segments[first:end]) for first, end in edges]
        phones = [Phone(label, *x[1:]) for label, x in zip(labels, segments, strict=True)]
    kept = tuple([phone for phone in phones if phone.start < phone.end])
    distance = _joined(segments)[3] if kept else None
    return AlignedWord(
        word.spelling, index, word.span, kept, distance, confidence, word.guessed, spoken
    )


def _joined(segments: Sequence[Segment]) -> Segment:
    """As one, with the means of their scores over time."""
    number, start, end = segments[0][0], segments[0][1], segments[-1][2]
    distance = posterior = 0.0
    for _, first, last, own_distance, own_posterior in segments:
        share = (last - first) / (end - start or 1)
        distance, posterior = distance + share * own_distance, posterior + share * own_posterior
    return number, start, end, distance, posterior
