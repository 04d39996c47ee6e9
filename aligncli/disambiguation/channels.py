"""Finds each speaker's own channel, in a recording with a microphone for each."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from aligncli.corpus import Audio, Recording, Utterance
from aligncli.corpus.audio.files import read_blocks
from aligncli.disambiguation.excerpts import Realigner, mean_confidence
from aligncli.errors import InputError

if TYPE_CHECKING:
    from aligncli.aligner import Aligner

SAMPLE_SECONDS, SAMPLE_UTTERANCES = 20.0, 5  # for each speaker: some 50 words
CLEARER = 0.1  # mean confidence by which one channel must beat the others
LOUDER = 3.0  # decibels. A neighbour's microphone is usually 10 or more below one's own
MOST_MICROPHONES = 8  # each costs another alignment of every sample


def find_channels(aligner: "Aligner", recording: Recording) -> Recording:
    """The channel on which a speaker's words are clearest or, if that is a tie, loudest."""
    if not recording.guessed_channels:
        return recording
    samples = [_sample(recording, speaker) for speaker in recording.speakers]
    try:
        levels = np.array([channel_levels([x.open_audio() for x in own]) for own in samples])
        levels = levels[:, :MOST_MICROPHONES]  # [speakers, channels]
        channels = range(levels.shape[1])
        confidences = np.array([[_confidence(aligner, x, at) for at in channels] for x in samples])
    except InputError:
        return recording  # aligning it will report the cause
    relative = levels - levels.mean(0)  # which cancels a difference in the microphones' gains
    found = {}
    for at, speaker in enumerate(recording.speakers):
        for scores, lead in (
            (confidences[at], CLEARER),
            (relative[at], LOUDER),
            (levels[at], LOUDER),
        ):
            if np.diff(np.sort(scores))[-1] > lead:
                found[speaker] = int(scores.argmax())
                break
    utterances = (
        replace(x, channel=found.get(x.speaker or "", x.channel)) for x in recording.utterances
    )
    return replace(recording, utterances=tuple(utterances))


def _sample(recording: Recording, speaker: str) -> list[Utterance]:
    """The speaker's utterances that are nearest to an even share of the sample in length."""
    own = [x for x in recording.utterances if x.speaker == speaker]
    own.sort(key=lambda x: abs((x.duration or 0) - SAMPLE_SECONDS / SAMPLE_UTTERANCES))
    seconds = np.cumsum([x.duration or 0 for x in own[:SAMPLE_UTTERANCES]])
    return own[: max(1, int((seconds <= SAMPLE_SECONDS).sum()))]


def _confidence(aligner: "Aligner", sample: list[Utterance], channel: int) -> float:
    total = 0.0
    for utterance in sample:
        audio = replace(utterance, channel=channel).open_audio()
        result = Realigner(aligner, audio, utterance.language).whole(str(utterance.text))
        if not isinstance(result, InputError):
            total += mean_confidence([word for word in result.words if word.span])
    return total / len(sample)


def channel_levels(stretches: list[Audio]) -> np.ndarray:
    """The mean power of every channel of their file, in decibels."""
    blocks = (
        block
        for x in stretches
        if isinstance(x.source, Path)
        for block in read_blocks(x.source, x.start, x.length)
    )
    energy = sum(np.square(block, dtype=float).sum(0) for block in blocks)
    return 10 * np.log10(np.asarray(energy) / sum(x.length for x in stretches) + 1e-20)
