"""Builds a recording's results from its TextGrid in the output folder, if that was edited."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from aligncli.alignment import AlignedWord
from aligncli.corpus import Failure
from aligncli.corpus.aligned_tiers import read_speaker_tiers
from aligncli.errors import InputError
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance
from aligncli.runs.textgrids import read_recording, retyped_words
from aligncli.runs.tier_edges import SAME_TIME, TierEdges, was_dragged


class EditedTextGrid(NamedTuple):
    path: Path
    digest: str
    same_audio: bool  # as when the TextGrid was written
    same_text: bool
    same_model: bool  # with the same options
    pause_label: str


def with_edit(original: AlignedRecording, edit: EditedTextGrid) -> AlignedRecording:
    """The edit's alignment in place of the model's. Raises InputError if it cannot be used."""
    if not edit.same_audio:
        raise InputError("the audio has changed since it was written")
    tiers = {name: x.without(edit.pause_label) for name, x in read_speaker_tiers(edit.path).items()}
    if not all(x.words for x in tiers.values() if x.phones):
        raise InputError("it has no words")
    edges = TierEdges.from_model(original, edit.same_model)
    tiers = {name: edges.in_step(x) for name, x in tiers.items()}
    # Listening may have changed the text, such as by finding that a speaker's label was spoken.
    models = {x.utterance.id: x for x in original.utterances}
    given = original.recording.utterances
    utterances = tuple(models[x.id].utterance if x.id in models else x for x in given)
    edited = read_recording(tiers, replace(original.recording, utterances=utterances), original)
    if not edited.utterances:
        raise InputError(edited.failures[0].cause)
    if not edit.same_text:
        _check_words(edited, original)
    outcomes = (
        x if isinstance(x, Failure) else _with_scores(x, models.get(x.utterance.id), edit)
        for x in edited.outcomes
    )
    return replace(edited, outcomes=tuple(outcomes))


def _check_words(edited: AlignedRecording, original: AlignedRecording) -> None:
    """Once the transcript has changed, a word that differs from it may be no correction."""
    differing = [word for x in edited.utterances for word in retyped_words(x)]
    unspoken = [word for x in edited.utterances for word in x.alignment.unspoken]
    if len(unspoken) > sum(len(x.alignment.unspoken) for x in original.utterances):
        differing += unspoken
    if differing:
        raise InputError(f"it and the transcript differ at {differing[0].word!r}: make them agree")


def _with_scores(
    edited: AlignedUtterance, original: AlignedUtterance | None, edit: EditedTextGrid
) -> AlignedUtterance:
    """A word that was left as it was keeps the model's doubts. One that was changed is trusted."""
    models = {word.span: word for word in original.alignment.words} if original else {}
    words, offset = list(edited.alignment.words), edited.utterance.offset
    for at, word in enumerate(words):
        if not (word.span and (model := models.get(word.span)) and model.word == word.word):
            continue
        if _has_same_phones(word, model):
            timed = zip(word.phones, model.phones, strict=True)
            phones = tuple(b._replace(start=a.start, end=a.end) for a, b in timed)
            words[at] = replace(model, index=word.index, phones=phones)
            continue
        # Another model's times differ everywhere, so only the digits show what was changed.
        times = (offset + time for phone in word.phones for time in (phone.start, phone.end))
        if word.phones and not edit.same_model and not any(map(was_dragged, times)):
            word = replace(word, confidence=model.confidence)
        words[at] = replace(word, spoken=model.spoken, guessed=model.guessed)
    return replace(edited, alignment=replace(edited.alignment, words=tuple(words)))


def _has_same_phones(word: AlignedWord, other: AlignedWord) -> bool:
    return len(word.phones) == len(other.phones) and all(
        a.label == b.label and max(abs(a.start - b.start), abs(a.end - b.end)) <= SAME_TIME
        for a, b in zip(word.phones, other.phones, strict=True)
    )
