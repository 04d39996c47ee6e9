"""Joins a recording's matched pieces into words with times, and marks what they leave out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from aligncli.acoustic.inventory import PAUSE
from aligncli.acoustic.mels import FRAME_RATE
from aligncli.alignment import LOW_CONFIDENCE, NOISE, UNTRANSCRIBED, AlignedWord, Alignment, Phone
from aligncli.errors import InputError
from aligncli.matching.cutting import Piece
from aligncli.matching.matcher import Match
from aligncli.matching.segments import runs
from aligncli.text import Word

# A pause is a noise where it is nearly as loud as the speech, and well above the background.
BELOW_SPEECH, ABOVE_BACKGROUND = 6.0, 15.0  # decibels
SHORTEST_NOISE = 12  # frames
SHORTEST_SPEECH = 4
BRIDGE = 50  # frames of quiet that do not end an untranscribed stretch
TOUCHING = 3  # frames between it and a word that are too few to be a pause

LEAST_OF_TEXT, LEAST_OF_SPEECH = 0.45, 0.6  # that must be trusted words, one or the other
FEWEST_TO_REJECT = 3  # fewer distrusted words are simply wrong words


def assemble(
    words: Sequence[Word],
    labels: Sequence[str],
    matches: Sequence[tuple[Piece, Match]],
    loudness: np.ndarray,
    duration: float,
) -> Alignment:
    phones: list[list[Phone]] = [[] for _ in words]
    confidences = [0.0] * len(words)
    in_words = np.zeros(len(loudness), bool)
    for piece, match in matches:
        times = (
            ((piece.frames.start + match.edges) / FRAME_RATE).round(4).clip(max=duration).tolist()
        )
        columns = (match.owners, match.phones, match.distances, match.chances)
        for at, (owner, phone, *fit) in enumerate(zip(*(c.tolist() for c in columns), strict=True)):
            if owner >= 0 and times[at] < times[at + 1]:
                label = NOISE if phone == PAUSE else labels[phone]
                phones[piece.words[owner]].append(Phone(label, times[at], times[at + 1], *fit))
        for owner, confidence in zip(
            match.judged.tolist(), match.confidences.tolist(), strict=True
        ):
            confidences[piece.words[owner]] = confidence
        frames = np.diff(match.edges.round().astype(int))
        in_words[piece.frames.start : piece.frames.stop] = (match.owners >= 0).repeat(frames)

    aligned = list(map(_word, words, range(len(words)), phones, confidences))
    speech = np.concatenate([match.untranscribed for _, match in matches]) & ~in_words
    _check_belonging(words, aligned, int(speech.sum()))
    stretches = _stretches(speech, _noise(loudness, in_words), in_words)
    return Alignment(tuple(_insert(aligned, stretches, duration)), duration)


def _word(word: Word, index: int, phones: list[Phone], confidence: float) -> AlignedWord:
    distance = None
    if phones:
        total = sum([phone.distance * (phone.end - phone.start) for phone in phones])
        distance = total / (phones[-1].end - phones[0].start)
        if not (word.pronunciations or word.guessed):  # a tag claims nothing that could be wrong
            confidence = 1.0
    return AlignedWord(
        word.spelling, index, word.span, tuple(phones), distance, confidence, word.guessed
    )


def _check_belonging(
    words: Sequence[Word], aligned: Sequence[AlignedWord], untranscribed: int
) -> None:
    """A transcript may leave out much of the speech, or the speech much of it, but not both."""
    if not any(word.phones for word in aligned):
        raise InputError("the transcript does not match the audio: none of its words was heard")
    judged = [found for word, found in zip(words, aligned, strict=True) if word.pronunciations]
    trusted = [word for word in judged if word.confidence >= LOW_CONFIDENCE]
    if (
        len(judged) - len(trusted) >= FEWEST_TO_REJECT
        and _letters(trusted) < LEAST_OF_TEXT * _letters(judged)
        and _seconds(trusted) < LEAST_OF_SPEECH * (_seconds(judged) + untranscribed / FRAME_RATE)
    ):
        raise InputError(
            "the transcript does not match the audio: "
            f"of its {len(judged)} words, only {len(trusted)} could be heard"
        )


def _letters(words: Sequence[AlignedWord]) -> int:
    return sum(len(word.word) for word in words)


def _seconds(words: Sequence[AlignedWord]) -> float:
    return sum(word.phones[-1].end - word.phones[0].start for word in words if word.phones)


def _noise(loudness: np.ndarray, in_words: np.ndarray) -> np.ndarray:
    """Which frames belong to a laugh, a cough or music that was taken for a pause."""
    speech, noise = loudness[in_words], np.zeros(len(loudness), bool)
    if len(speech):
        usual = np.partition(speech, len(speech) // 2)[len(speech) // 2]
        background = np.partition(loudness, len(loudness) // 100)[len(loudness) // 100]
        loud = ~in_words & (loudness > max(usual - BELOW_SPEECH, background + ABOVE_BACKGROUND))
        for start, end in runs(loud):
            noise[start:end] = end - start >= SHORTEST_NOISE
    return noise


def _stretches(speech: np.ndarray, noise: np.ndarray, in_words: np.ndarray) -> list[list[int]]:
    stretches: list[list[int]] = []
    for start, end in runs(speech | noise):
        near = stretches and start - stretches[-1][1] < BRIDGE
        if near and not in_words[stretches[-1][1] : start].any():
            stretches[-1][1] = end
        elif end - start >= SHORTEST_SPEECH:
            stretches.append([start, end])
    return stretches


def _insert(
    words: Sequence[AlignedWord], stretches: list[list[int]], duration: float
) -> Iterator[AlignedWord]:
    """The words, with the untranscribed stretches in the gaps between them or given to a tag."""
    if not stretches:
        yield from words
        return
    pending = [(start / FRAME_RATE, end / FRAME_RATE) for start, end in reversed(stretches)]
    out: list[AlignedWord] = []
    free = 0.0  # since when no word has been speaking
    for word in [*words, None]:
        if word is None or word.phones:
            until = word.phones[0].start if word else duration
            while pending and sum(pending[-1]) / 2 < until:
                start, end = pending.pop()
                start = free if start - free < TOUCHING / FRAME_RATE else start
                end = until if until - end < TOUCHING / FRAME_RATE else end
                if start < end:
                    phone = Phone(NOISE, start, end, 0.0, 0.0)
                    out.append(AlignedWord(UNTRANSCRIBED, None, None, (phone,), None, 0.0))
            free = word.phones[-1].end if word else duration
        out += [word] if word else []
    yield from _give_to_tags(out)


def _give_to_tags(words: list[AlignedWord]) -> list[AlignedWord]:
    """A tag next to an untranscribed stretch names it."""
    joined = words[:1]
    for word in words[1:]:
        tag, stretch = sorted([joined[-1], word], key=lambda w: w.index is None)
        is_tag = tag.index is not None and tag.phones and tag.phones[0].label == NOISE
        if is_tag and stretch.index is None:
            own, other = tag.phones[0], stretch.phones[0]
            start, end = min(own.start, other.start), max(own.end, other.end)
            if own.end - own.start < SHORTEST_NOISE / FRAME_RATE:  # it had found nothing better
                start, end = other.start, other.end
            if end - start < own.end - own.start + other.end - other.start + BRIDGE / FRAME_RATE:
                joined[-1] = replace(tag, phones=(own._replace(start=start, end=end),))
                continue
        joined.append(word)
    return joined
