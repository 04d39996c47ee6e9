"""An utterance as a line of durations.jsonl, or of standard output."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from aligncli.alignment import Alignment, Phone
from aligncli.corpus import Failure
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance, Outcome
from aligncli.outputs.frames import Framing
from aligncli.outputs.plain import json_line
from aligncli.outputs.scores import word_fields
from aligncli.text.tokens import is_pause, phone_tokens

DURATIONS = "durations.jsonl"
PAUSE_LABEL = "sil"


@dataclass(slots=True)
class _Timed:
    """What gets a duration: phones and pauses, or a front end's tokens."""

    labels: list[str] = field(default_factory=list)
    starts: list[float] = field(default_factory=list)
    least: list[int] = field(default_factory=list)  # frames
    word_spans: list[tuple[str, int, int]] = field(default_factory=list)


def durations_line(aligned: AlignedUtterance, framing: Framing, times: bool = False) -> dict:
    """With `times`, it also has each word's and phone's place in the file, in seconds."""
    utterance, alignment = aligned.utterance, aligned.alignment
    if isinstance(utterance.text, str):
        items = _phones(aligned)
    else:
        items = _tokens(alignment, utterance.text)
    line: dict[str, Any] = {
        "id": utterance.id,
        "status": alignment.status,
        "audio_filepath": str(utterance.audio_path.absolute()),
        "speaker": utterance.speaker,
        "phones": items.labels,
        "durations": framing.durations(aligned.audio, items.starts, items.least),
        "word_spans": items.word_spans,
        "sample_rate": framing.sample_rate,
        "hop_length": framing.hop_length,
    }
    if not isinstance(utterance.text, str):
        line["tokens"] = utterance.text
    if utterance.offset or utterance.duration is not None:
        line |= {"offset": utterance.offset, "duration": aligned.audio.duration}
    if utterance.channel is not None:
        line["channel"] = utterance.channel
    if times:
        edges = [aligned.in_file(time) for time in (*items.starts, alignment.duration)]
        line["words"] = [word_fields(aligned, word) for word in alignment.words]
        line["phone_times"] = list(zip(edges, edges[1:], strict=False))
    return line


def output_lines(outcomes: Iterable[Outcome], framing: Framing) -> str:
    return "".join(
        json_line(
            {"id": outcome.id, "status": "failed", "cause": outcome.cause}
            if isinstance(outcome, Failure)
            else durations_line(outcome, framing, times=True)
        )
        for outcome in outcomes
    )


def recording_lines(framing: Framing, aligned: AlignedRecording) -> str:
    return output_lines(aligned.outcomes, framing)


def _phones(aligned: AlignedUtterance) -> _Timed:
    alignment, items, end = aligned.alignment, _Timed(), 0.0

    def pause_until(time: float) -> None:
        if time > end and aligned.in_file(time) > aligned.in_file(end):  # as in the TextGrid
            items.labels.append(PAUSE_LABEL)
            items.starts.append(end)

    for word in alignment.words:
        if word.phones:
            pause_until(word.phones[0].start)
            end = word.phones[-1].end
        first = len(items.labels)
        for phone in word.phones:
            items.labels.append(phone.label)
            items.starts.append(phone.start)
        items.word_spans.append((word.word, first, len(items.labels)))
    pause_until(alignment.duration)
    items.least = [1] * len(items.labels)
    return items


def _tokens(alignment: Alignment, tokens: Sequence[str]) -> _Timed:
    """Whatever lies between two spoken words goes to one token there; the others get nothing."""
    items = _Timed(list(tokens), least=[0] * len(tokens))
    items.word_spans = [(word.word, *word.span) for word in alignment.words if word.span]
    in_words = {at for _, first, last in items.word_spans for at in range(first, last)}
    end = 0.0

    def pause_until(token: int, time: float) -> None:
        between = range(len(items.starts), token)
        taker = min(between, key=lambda at: (at in in_words, _rank(tokens[at])), default=0)
        items.starts += [end if at <= taker else time for at in between]

    for word in alignment.words:
        if word.span and word.phones:
            first, last = word.span
            pause_until(first, word.phones[0].start)
            starts, end = _token_starts(tokens[first:last], word.phones), word.phones[-1].end
            following = [end]  # a blank or a mark has no time: it starts where the next sound does
            for at in reversed(range(last - first)):
                following.append(starts.get(at, following[-1]))
                items.least[first + at] = int(at in starts)
            items.starts += following[:0:-1]
    pause_until(len(tokens), alignment.duration)
    return items


def _token_starts(tokens: Sequence[str], phones: Sequence[Phone]) -> dict[int, float]:
    """When each of a word's tokens starts, if it is a sound. Those of one phone share its time."""
    spelling = phone_tokens(tokens, len(phones))
    stretches = [(phone.start, phone.end) for phone in phones]
    if spelling is None:  # a noise, or letters: all that is known is the word's own time
        sounds = [at for at, token in enumerate(tokens) if phone_tokens([token], 1)]
        spelling = [tuple(sounds or range(len(tokens)))]
        stretches = [(phones[0].start, phones[-1].end)]
    starts: dict[int, float] = {}
    for places, (start, end) in zip(spelling, stretches, strict=True):
        for number, at in enumerate(places):
            starts.setdefault(at, start + (end - start) * number / len(places))
    return starts


def _rank(token: str) -> int:
    """Pause symbols take a pause first, then punctuation, then spaces, then blanks and marks."""
    if token.isspace():
        return 2
    if token and is_pause(token):
        return 0
    return 1 if token.strip("_") and unicodedata.category(token[0])[0] == "P" else 3
