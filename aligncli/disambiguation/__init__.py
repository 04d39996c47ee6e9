"""Lets the audio settle what a transcript leaves open, by aligning short excerpts again.

An ordinary transcript leaves nothing open, and costs nothing here.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from aligncli.alignment import Alignment
from aligncli.corpus import Audio, Utterance
from aligncli.disambiguation.channels import find_channels
from aligncli.disambiguation.excerpts import Realigner
from aligncli.disambiguation.hints import follow_hints
from aligncli.disambiguation.marks import heard, unheard
from aligncli.errors import InputError

if TYPE_CHECKING:
    from aligncli.aligner import Aligner

__all__ = ["find_channels", "revise"]

# Seconds on each side of a change. The encoder normalises over 20 s, and shorter files go whole.
FINAL_CONTEXT = 30.0


def revise(
    aligner: "Aligner", utterance: Utterance, audio: Audio, result: Alignment | InputError
) -> tuple[Utterance, Alignment | InputError]:
    """From the result of aligning `utterance.text`: the text as it was heard, and its alignment."""
    if not (transcript := utterance.transcript):
        return utterance, result
    realigner = Realigner(aligner, audio, utterance.language)
    if isinstance(result, InputError):
        # So much may have been misjudged that nothing matched. Try the opposite of one guess.
        opposites = (
            transcript.overturned(marks)
            for spoken in (True, False)
            if (marks := {x for x in transcript.marks if x.spoken == spoken and x.first < x.last})
        )
        for transcript in opposites:
            if isinstance(other := realigner.whole(transcript.speech), Alignment):
                result = other
                break
        else:
            return utterance, result
    words = list(result.words)
    if marks := heard(realigner, transcript, words):
        transcript = transcript.overturned(marks)
        words = realigner.around(marks, transcript.speech, words, FINAL_CONTEXT)
    if not aligner.matcher.exact:
        # This comes second, so that it also checks what a short trial has just heard.
        if marks := unheard(transcript, words):
            transcript = transcript.overturned(marks)
            words = realigner.around(marks, transcript.speech, words, FINAL_CONTEXT)
        words = follow_hints(realigner, transcript, words)
    if words != list(result.words):
        indices = iter(range(len(words)))
        numbered = (x if x.index is None else replace(x, index=next(indices)) for x in words)
        result = replace(result, words=tuple(numbered))
    return utterance.with_transcript(transcript), result
