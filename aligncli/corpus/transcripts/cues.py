"""Joins subtitles' cues into one text to align, in which what they show twice is said once."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from aligncli.corpus.transcripts import cue_text
from aligncli.corpus.transcripts.annotations import find_annotations
from aligncli.corpus.transcripts.labels import find_labels
from aligncli.corpus.transcripts.prose import in_order
from aligncli.corpus.transcripts.spelling import restore_spelling
from aligncli.corpus.transcripts.transcript import UNKNOWN_SPEAKER, Cue, Mark, Transcript, blanked

_MOST_ROLLED_LINES = 3  # roll-up captions have up to four rows, one of which is new
_TOUCHING = 0.05  # seconds: cues that are about a frame apart follow each other at once
_WRAPPED_BRACKETS = re.compile(r"\[[^\[\]]{1,200}+\]|\([^()]{1,200}+\)")


def join_cues(cues: Sequence[Cue], format: str, source: str, speaker_labels: bool) -> Transcript:
    order = list(range(len(cues)))
    if format in ("ass", "ssa", "ttml", "dfxp"):  # their events may be listed in any order
        order.sort(key=lambda index: cues[index].start)
    has_voices = any(len(cue_text.voices(cue.markup)) > 1 for cue in cues)
    placed: list[Cue] = []
    lines, marks, at, speaking = [], [], 0, 0
    for showings, markup in _said_once([cues[index] for index in order]):
        first = at
        for speaker, part in cue_text.voices(markup):
            if line := _speech(part):
                if has_voices:
                    marks.append(Mark("label", at, at, group=speaker or UNKNOWN_SPEAKER))
                lines.append(line)
                at += len(line) + 1
        speaking += at > first
        placed += _with_spans(showings, first, max(first, at - 1))
    text = "\n".join(lines)
    labels = find_labels(text, [], need_colon=True) if speaker_labels else []
    if has_voices or len(labels) < speaking / 2:
        # Captions name a speaker only now and then, which does not say who speaks in between.
        labels = [label._replace(kind="note") for label in labels]
    unlabelled = blanked(text, [(x.first, x.last) for x in labels if not x.spoken])
    marks += labels + find_annotations(unlabelled, conversation=True, jefferson=False)
    as_listed = tuple(cue for _, cue in sorted(zip(order, placed, strict=True)))
    return Transcript(text, in_order(marks), as_listed, format, source)


def _speech(markup: str) -> str:
    """A description in brackets is put on one line, as a tag must be."""
    text = restore_spelling(cue_text.shown_text(markup)).strip()
    return _WRAPPED_BRACKETS.sub(lambda match: match[0].replace("\n", " "), text)


def _said_once(cues: list[Cue]) -> Iterator[tuple[list[Cue], str]]:
    """The cues that show each caption, and its markup less the lines that have only rolled up."""
    lines = [[cue_text.shown_text(x).split() for x in cue.markup.split("\n")] for cue in cues]
    rolled = [0, *(_shared_lines(earlier, later) for earlier, later in pairwise(lines))]
    rolling = sum(0 < count < len(own) for count, own in zip(rolled, lines, strict=False))
    if rolling <= len(cues) / 3:  # in other subtitles, a line that comes twice is said twice
        rolled = [0] * len(cues)
    repeats = [bool(count) for count in rolled]
    starts = [0]  # of each caption's cues
    for at, (earlier, later) in enumerate(pairwise(cues), 1):
        if lines[at] == lines[at - 1] and _is_same_caption(earlier, later):
            repeats[at] = True
        else:
            starts.append(at)
    for at, (earlier, later) in enumerate(pairwise(cues)):
        if repeats[at + 1] and abs(later.start - earlier.end) < _TOUCHING:
            cues[at] = earlier._replace(continued=True)
    for first, last in pairwise([*starts, len(cues)] if cues else []):
        yield cues[first:last], "\n".join(cues[first].markup.split("\n")[rolled[first] :])


def _shared_lines(earlier: list[list[str]], later: list[list[str]]) -> int:
    counts = range(min(len(earlier), len(later), _MOST_ROLLED_LINES), 0, -1)
    return next((count for count in counts if earlier[-count:] == later[:count]), 0)


def _is_same_caption(earlier: Cue, later: Cue) -> bool:
    """Of two cues with one text: whether the later is another layer, or moves a highlight on."""
    if earlier.start == later.start < earlier.end == later.end:
        return True
    old, new = _highlight(earlier), _highlight(later)
    if old is None:  # before the first word, or in a pause between two
        return new is not None and abs(later.start - earlier.end) < _TOUCHING
    return abs(later.start - earlier.end) < _TOUCHING if new is None else new > old


def _highlight(cue: Cue) -> int | None:
    """Where the text is underlined, as Whisper's `--highlight_words` does to one word a cue."""
    before, underlined, _ = cue.markup.partition("<u>")
    return len(cue_text.shown_text(before).lstrip()) if underlined else None


def _with_spans(showings: list[Cue], first: int, last: int) -> list[Cue]:
    """The caption's text goes to its first cue or, where a highlight moves, a word to each."""
    highlights = [_highlight(cue) for cue in showings] if len(showings) > 1 else [None]
    owner = next((at for at, offset in enumerate(highlights) if offset is not None), 0)
    placed = []
    for at, cue in reversed(list(enumerate(showings))):
        offset = highlights[at] if highlights[at] != highlights[owner] else None
        start = first if at == owner else last if offset is None else min(first + offset, last)
        placed.append(cue._replace(first=start, last=last))
        last = start
    return placed[::-1]
