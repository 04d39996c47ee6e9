"""An utterance's words as clips need them: with their punctuation, speakers and faults."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from aligncli.alignment import NOISE, UNTRANSCRIBED, AlignedWord
from aligncli.clips.silence import Stretch
from aligncli.corpus import Utterance
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance
from aligncli.outputs.phrases import Break, Extent, extents
from aligncli.outputs.plain import one_line
from aligncli.outputs.report import is_below
from aligncli.outputs.wrapping import is_hard_wrapped
from aligncli.runs.locating import is_retyped
from aligncli.text.splitting import TAG

_LONGEST_BREATH = 0.5  # seconds: a shorter noise is part of its pause
_NO_EMPHASIS = str.maketrans("", "", "_*")  # as plain text marks _italics_
_MARKUP = re.compile(r"<[^<>]*>")


class ClipWord(NamedTuple):
    aligned: AlignedWord
    start: float  # an unspoken word starts and ends where the word before it ended
    end: float
    speaker: str
    written: str  # with its punctuation, and the space before it
    spoken: str
    break_after: Break
    fault: str  # why no clip may hold it


def clip_words(
    recording: AlignedRecording,
    aligned: AlignedUtterance,
    others: Sequence[Stretch],
    min_confidence: float,
) -> Iterator[ClipWord]:
    """All but breaths and silent tags. `others` are when someone else is speaking."""
    words, characters = aligned.alignment.words, list(aligned.utterance.text)
    for first, last in (word.span for word in words if word.span and _is_silent_tag(word)):
        characters[first:last] = " " * (last - first)
    text = "".join(characters)
    punctuated = iter(extents(text, [x.span for x in words if x.span and not _is_silent_tag(x)]))
    lines_matter = "\n" in text and not is_hard_wrapped(text)
    start = end = 0.0
    overlaps_others = _overlap_test(others)
    for at, (speaker, word) in enumerate(recording.speakers(aligned)):
        start, end = (word.phones[0].start, word.phones[-1].end) if word.phones else (end, end)
        if _is_silent_tag(word):
            continue
        if at in aligned.marked_bad:
            fault = "marked bad in review"
        elif is_breath(word):
            continue
        elif word.phones and overlaps_others(start, end):
            fault = "another speaker"
        else:
            fault = _fault(word, min_confidence)
        written, spoken, break_after = "", "", Break.NONE
        if word.span:
            extent = next(punctuated)
            written, spoken = _forms(word, word.span, extent, text, aligned.utterance)
            ends_line = Break.CLAUSE if extent.ends_line and lines_matter else Break.NONE
            break_after = (
                Break.SENTENCE if extent.ends_paragraph else max(extent.break_after, ends_line)
            )
        speaker = speaker or aligned.utterance.speaker or ""
        yield ClipWord(word, start, end, speaker, written, spoken, break_after, fault)


def is_breath(word: AlignedWord) -> bool:
    """A short sound that is no word, unless it seems to be speech and no reviewer has passed it."""
    seconds = word.phones[-1].end - word.phones[0].start if word.phones else 0
    harmless = word.word != UNTRANSCRIBED or word.confidence == 1
    return word.index is None and harmless and seconds <= _LONGEST_BREATH


def joined(forms: Iterable[str]) -> str:
    """As a cell of LJSpeech's metadata.csv, which has no way to quote a bar."""
    text = " ".join(one_line("".join(forms)).replace("|", " ").split())
    return text.removeprefix("- ")  # in subtitles, it marks a new speaker


def _overlap_test(stretches: Sequence[Stretch]) -> Callable[[float, float], bool]:
    ordered = sorted(stretches)
    starts = [start for start, _ in ordered]
    latest_ends = list(accumulate((end for _, end in ordered), max, initial=-1.0))
    return lambda start, end: latest_ends[bisect_left(starts, end)] > start


def _is_silent_tag(word: AlignedWord) -> bool:
    """Such as a [laugh] for which no sound was found."""
    return not word.phones and word.confidence == 1 and bool(TAG.fullmatch(word.word))


def _fault(word: AlignedWord, min_confidence: float) -> str:
    if not word.phones:
        return "unspoken words"
    if word.index is None:
        return "untranscribed speech" if word.word == UNTRANSCRIBED else "noise"
    if any(phone.label == NOISE for phone in word.phones):
        return f"no pronunciation for {word.word}"
    if word.spoken is None and any(map(str.isdigit, word.word)):
        return f"no spoken form for {word.word}"
    return f"low confidence in {word.word}" if is_below(word, min_confidence) else ""


def _forms(
    word: AlignedWord, span: tuple[int, int], extent: Extent, text: str, utterance: Utterance
) -> tuple[str, str]:
    """The word between its punctuation, as it is written and as it was said."""
    start, end = span
    before = _MARKUP.sub("", text[extent.first : start])
    after = _MARKUP.sub("", utterance.closed_up(text[end : extent.last], end))
    written = word.word if is_retyped(word, text) else text[start:end]
    before = before if start < end else f"{before} "  # a word that only the TextGrid has
    said = word.spoken or written
    if said.casefold() == written.casefold():
        said = written
    elif written.endswith(".") and extent.break_after == Break.SENTENCE and not after.strip():
        said += "."  # the stop of "etc." also ended the sentence
    return before + written + after, before.translate(_NO_EMPHASIS) + said + after.translate(
        _NO_EMPHASIS
    )
