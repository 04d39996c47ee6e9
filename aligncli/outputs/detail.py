"""Lines, sentences, words and phones with their times and their places in the text, as JSON."""

from collections.abc import Callable, Iterator
from typing import Any

from aligncli.alignment import AlignedWord
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance
from aligncli.outputs.phrases import Break, Extent, is_tag, written_words
from aligncli.outputs.plain import json_line
from aligncli.outputs.scores import rounded
from aligncli.outputs.wrapping import is_hard_wrapped

Json = dict[str, Any]


def detail(aligned: AlignedRecording) -> str:
    """`text` is that of all the recording's utterances, a line each. Every span counts in it."""
    texts: list[str] = []
    lists: dict[str, list[Json]] = {"lines": [], "sentences": [], "words": [], "untranscribed": []}
    offset = 0
    for utterance in aligned.utterances:
        texts.append(_add(aligned, utterance, offset, lists))
        offset += len(texts[-1]) + 1
    head = {"id": aligned.recording.id, "duration": aligned.duration, "text": "\n".join(texts)}
    return json_line(head | lists)


def _add(
    aligned: AlignedRecording,
    utterance: AlignedUtterance,
    offset: int,
    lists: dict[str, list[Json]],
) -> str:
    """Adds one utterance to the lists, and gives its text."""
    text, words = written_words(aligned, utterance)
    base = len(lists["words"])
    transcript = utterance.utterance.transcript
    written = transcript.text if transcript else text  # with its labels and brackets
    for speaker, word, (first, last), extent in words:
        lists["words"].append(
            {
                "word": word.word,
                "spoken": word.spoken,
                "span": [offset + first, offset + last],
            }
            | {
                "before": text[extent.first : first].strip(),
                "after": text[last : extent.last].strip(),
            }
            | _timing(utterance, [word])
            | {"speaker": speaker or None, "phones": list(_phones(utterance, word))}
        )

    def passages(ends: Callable[[Extent], bool]) -> Iterator[Json]:
        begin = 0
        for end, (speaker, _, _, extent) in enumerate(words, 1):
            if ends(extent) or (end < len(words) and words[end].speaker != speaker):
                stretch = text[words[begin].extent.first : extent.last]
                first = words[begin].extent.first + len(stretch) - len(stretch.lstrip())
                last = first + len(stretch.strip())
                yield (
                    {"text": written[first:last], "span": [offset + first, offset + last]}
                    | _timing(utterance, [x.word for x in words[begin:end]])
                    | {"speaker": speaker or None, "words": [base + begin, base + end]}
                )
                begin = end

    runs_on = is_hard_wrapped(text) or bool(transcript and transcript.cues)
    lists["lines"] += passages(lambda x: x.ends_line)
    lists["sentences"] += passages(
        lambda x: (
            x.break_after == Break.SENTENCE
            or x.ends_paragraph
            or (x.ends_line and not runs_on and x.break_after == Break.NONE)
        )  # as a heading does
    )
    lists["untranscribed"] += [
        dict(zip(("word", "start", "end"), (word.word, *utterance.times(word)), strict=True))
        for word in utterance.alignment.words
        if not word.span
    ]
    return written


def _timing(utterance: AlignedUtterance, words: list[AlignedWord]) -> Json:
    """The confidence is that of the worst word. Tags set the times only where they stand alone."""
    timed = [x for x in words if x.phones and not is_tag(x)] or [x for x in words if x.phones]
    confidences = [word.confidence for word in words if word.confidence is not None]
    return {
        "start": utterance.times(timed[0])[0] if timed else None,
        "end": utterance.times(timed[-1])[1] if timed else None,
        "confidence": rounded(min(confidences, default=None)),
    }


def _phones(utterance: AlignedUtterance, word: AlignedWord) -> Iterator[Json]:
    for phone in word.phones:
        start, end = utterance.in_file(phone.start), utterance.in_file(phone.end)
        confidence = rounded(phone.confidence)
        yield {"phone": phone.label, "start": start, "end": end, "confidence": confidence}
