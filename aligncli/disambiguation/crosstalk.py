"""Another speaker who is audible on a speaker's own channel is not their untranscribed speech."""

from pathlib import Path

import numpy as np

from aligncli.alignment import UNTRANSCRIBED, AlignedWord
from aligncli.corpus import Audio
from aligncli.disambiguation.channels import channel_levels
from aligncli.disambiguation.excerpts import is_speech

MARGIN = 6.0  # decibels: a voice at twice the distance, and a neighbour is usually further off


def without_crosstalk(audio: Audio, words: list[AlignedWord]) -> list[AlignedWord]:
    """Less each `<unk>` that is faint on this channel and loud on another."""
    channel, spoken = audio.channel, [word for word in words if is_speech(word)]
    omitted = any(word.word == UNTRANSCRIBED and not word.span for word in words)
    if channel is None or not (omitted and spoken and isinstance(audio.source, Path)):
        return words

    def measure(first: AlignedWord, last: AlignedWord) -> tuple[float, float]:
        """This channel's level, and its lead over the loudest other one."""
        levels = channel_levels([audio.excerpt(first.phones[0].start, last.phones[-1].end)])
        return levels[channel], levels[channel] - np.delete(levels, channel).max(initial=-np.inf)

    own_level, own_lead = measure(spoken[0], spoken[-1])

    def is_crosstalk(word: AlignedWord) -> bool:
        level, lead = measure(word, word)
        # A microphone with less gain trails the other even during its own speaker's words.
        return level < own_level - MARGIN and lead < min(0, own_lead) - MARGIN

    return [x for x in words if x.span or x.word != UNTRANSCRIBED or not is_crosstalk(x)]
