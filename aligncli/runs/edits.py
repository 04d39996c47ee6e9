"""Builds a recording's results from its TextGrid in the output folder, if that was edited."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from aligncli.corpus import Failure
from aligncli.corpus.aligned_tiers import Interval, SpeakerTiers, read_speaker_tiers
from aligncli.errors import InputError
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance
from aligncli.runs.textgrids import read_recording, retyped_words

_SAME = 0.001  # seconds between two tiers' boundaries that are meant as one


class EditedTextGrid(NamedTuple):
    path: Path
    digest: str
    same_audio: bool  # as when the TextGrid was written
    same_text: bool
    pause_label: str


def with_edit(original: AlignedRecording, edit: EditedTextGrid) -> AlignedRecording:
    """The edit's alignment in place of the model's. Raises InputError if it cannot be used."""
    if not edit.same_audio:
        raise InputError("the audio has changed since it was written")
    edges = sorted(
        time
        for utterance in original.utterances
        for word in utterance.alignment.words
        for time in utterance.times(word)
        if time is not None
    )
    tiers = {
        name: _in_step(each.without(edit.pause_label), edges)
        for name, each in read_speaker_tiers(edit.path).items()
    }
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
        x if isinstance(x, Failure) else _with_scores(x, models.get(x.utterance.id))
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


def _with_scores(edited: AlignedUtterance, original: AlignedUtterance | None) -> AlignedUtterance:
    """A word that was left as it was keeps the model's doubts. One that was changed is trusted."""
    models = {word.span: word for word in original.alignment.words} if original else {}
    words = list(edited.alignment.words)
    for at, word in enumerate(words):
        if word.span and (model := models.get(word.span)) and model.word == word.word:
            same = len(word.phones) == len(model.phones) and all(
                a.label == b.label and max(abs(a.start - b.start), abs(a.end - b.end)) <= _SAME
                for a, b in zip(word.phones, model.phones, strict=True)
            )
            if same:
                timed = zip(word.phones, model.phones, strict=True)
                phones = tuple(b._replace(start=a.start, end=a.end) for a, b in timed)
                words[at] = replace(model, index=word.index, phones=phones)
            else:
                words[at] = replace(word, spoken=model.spoken, guessed=model.guessed)
    return replace(edited, alignment=replace(edited.alignment, words=tuple(words)))


def _in_step(tiers: SpeakerTiers, original_edges: Sequence[float]) -> SpeakerTiers:
    """In Praat, dragging a boundary moves it on one tier only. The other tier follows here."""
    if not tiers.words:
        raise InputError("it has no words")
    word_edges, phone_edges = _edges(tiers.words), _edges(tiers.phones)
    # Phone boundaries that the model made the edge of a word, and that no word has any more.
    abandoned = [x for x in phone_edges if _has(original_edges, x) and not _has(word_edges, x)]
    moved_words, moved_phones = {}, {}
    for edge in (x for x in word_edges if phone_edges and not _has(phone_edges, x)):
        if _has(original_edges, edge):
            moved_words[edge] = _nearest(phone_edges, edge)
        elif abandoned and (phone_edge := _nearest(abandoned, edge)) not in moved_phones:
            moved_phones[phone_edge] = edge
        else:
            raise InputError(f"a word's boundary at {edge:.3f} s is not on the phones tier")
    return replace(
        tiers, words=_moved(tiers.words, moved_words), phones=_moved(tiers.phones, moved_phones)
    )


def _edges(intervals: Sequence[Interval]) -> list[float]:
    return sorted({time for start, end, _ in intervals for time in (start, end)})


def _nearest(times: Sequence[float], time: float) -> float:
    at = bisect_left(times, time)
    return min(times[max(at - 1, 0) : at + 1], key=lambda x: abs(x - time))


def _has(times: Sequence[float], time: float) -> bool:
    return bool(times) and abs(_nearest(times, time) - time) <= _SAME


def _moved(intervals: Sequence[Interval], moves: dict[float, float]) -> tuple[Interval, ...]:
    moved: list[Interval] = []
    for start, end, label in intervals:
        start, end = moves.get(start, start), moves.get(end, end)
        if start >= end or (moved and start < moved[-1].end):
            raise InputError(
                f"a boundary near {start:.3f} s has passed {label!r} on the other tier: "
                "move both tiers' boundaries"
            )
        moved.append(Interval(start, end, label))
    return tuple(moved)
