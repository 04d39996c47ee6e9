"""Lets the audio settle what a transcript leaves open, by aligning short excerpts again.

That is: which labels and brackets are spoken (`marks`), which of two takes a line is for
(`hints`), and who is on which channel (`channels`, `crosstalk`). An ordinary transcript leaves
nothing open, and costs nothing here.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from aligncli.alignment import AlignedWord, Alignment
from aligncli.corpus import Audio, Recording, Utterance
from aligncli.corpus.transcripts import Mark, Transcript
from aligncli.disambiguation.channels import find_channels
from aligncli.disambiguation.crosstalk import without_crosstalk
from aligncli.disambiguation.excerpts import Realigner
from aligncli.disambiguation.hints import follow_hints
from aligncli.disambiguation.marks import heard, unheard
from aligncli.errors import InputError

if TYPE_CHECKING:
    from aligncli.aligner import Aligner

__all__ = ["find_channels", "revise", "settled", "without_unheard"]

# Seconds on each side of a change. The encoder normalises over 20 s, and shorter files go whole.
FINAL_CONTEXT = 30.0


def revise(
    aligner: "Aligner", utterance: Utterance, audio: Audio, result: Alignment | InputError
) -> tuple[Utterance, Alignment | InputError]:
    """The second pass, given the `result` of aligning `utterance.text`.

    Returns the utterance with the marks that are spoken and no others, and its alignment.
    """
    if transcript := utterance.transcript:
        realigner = Realigner(aligner, audio, utterance.language)
        if isinstance(result, InputError):
            transcript, result = _try_opposites(realigner, transcript) or (transcript, result)
        if isinstance(result, Alignment):
            transcript, words = _settle(realigner, transcript, list(result.words))
            utterance, result = utterance.with_transcript(transcript), _with_words(result, words)
    if utterance.channel is not None and isinstance(result, Alignment):
        result = _with_words(result, without_crosstalk(audio, list(result.words)))
    return utterance, result


def settled(aligner: "Aligner", recording: Recording) -> Recording:
    """With the channels and the text that `align` would end up using."""

    def settle(utterance: Utterance) -> Utterance:
        if utterance.transcript:
            with suppress(InputError):  # whoever reads its audio next will report the cause
                audio = utterance.open_audio()
                result = Realigner(aligner, audio, utterance.language).whole(str(utterance.text))
                return revise(aligner, utterance, audio, result)[0]
        return utterance

    recording = find_channels(aligner, recording)
    return replace(recording, utterances=tuple(map(settle, recording.utterances)))


def without_unheard(utterance: Utterance, words: list[AlignedWord]) -> Utterance:
    """Less the titles and labels that an existing alignment of its text leaves unspoken."""
    if (transcript := utterance.transcript) and (marks := unheard(transcript, words)):
        return utterance.with_transcript(transcript.overturned(marks))
    return utterance


def _try_opposites(
    realigner: Realigner, transcript: Transcript
) -> tuple[Transcript, Alignment] | None:
    """Where nothing matched: the text with none of its marks, and then with all of them."""
    for spoken in (True, False):
        if marks := {x for x in transcript.marks if x.spoken == spoken and x.first < x.last}:
            opposite = transcript.overturned(marks)
            if isinstance(result := realigner.whole(opposite.speech), Alignment):
                return opposite, result
    return None


def _settle(
    realigner: Realigner, transcript: Transcript, words: list[AlignedWord]
) -> tuple[Transcript, list[AlignedWord]]:
    transcript, words = _overturn(realigner, transcript, words, heard(realigner, transcript, words))
    if realigner.aligner.matcher.exact:
        return transcript, words
    # This comes second, so that it also checks what a short trial has just heard.
    transcript, words = _overturn(realigner, transcript, words, unheard(transcript, words))
    return transcript, follow_hints(realigner, transcript, words)


def _overturn(
    realigner: Realigner, transcript: Transcript, words: list[AlignedWord], marks: set[Mark]
) -> tuple[Transcript, list[AlignedWord]]:
    """The guesses stand if the new text does not align, since text and words must agree."""
    if marks:
        changed = transcript.overturned(marks)
        new, complete = realigner.around(marks, changed.speech, words, FINAL_CONTEXT)
        if complete:
            return changed, new
        if isinstance(whole := realigner.whole(changed.speech), Alignment):
            return changed, list(whole.words)
    return transcript, words


def _with_words(alignment: Alignment, words: list[AlignedWord]) -> Alignment:
    if words == list(alignment.words):
        return alignment
    indices = count()
    numbered = (x if x.index is None else replace(x, index=next(indices)) for x in words)
    return replace(alignment, words=tuple(numbered))
