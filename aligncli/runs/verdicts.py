"""The file that the review page exports: passages marked good or bad, and retyped text."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_type_hints

from aligncli.alignment import AlignedWord
from aligncli.corpus import Failure, Input, Recording
from aligncli.errors import InputError, SetupError
from aligncli.files import read_text
from aligncli.outputs.aligned import AlignedUtterance
from aligncli.outputs.review.passages import plain_text, transcript_hash

FORMAT = "aligncli verdicts 1"
_MAX_MEGABYTES = 100  # some 300,000 verdicts, which is months of listening


class Verdict(NamedTuple):
    id: str  # the utterance's
    start: float  # seconds into the file
    end: float
    verdict: str  # good or bad
    text: str  # the passage's transcript when it was judged


class Edit(NamedTuple):
    id: str  # the utterance's
    transcript: str  # the `transcript_hash` of the utterance as the reviewer saw it
    at: int  # where `was` starts in that text
    was: str
    text: str


Note = TypeVar("Note", Verdict, Edit)


class Verdicts:
    """Marks and edits, in the order in which they were made."""

    def __init__(self, marks: Sequence[Verdict] = (), edits: Sequence[Edit] = ()) -> None:
        self.marks, self.edits = marks, edits
        self._marks, self._edits = _by_id(marks), _by_id(edits)

    @property
    def ids(self) -> set[str]:
        return {*self._marks, *self._edits}

    def as_json(self) -> dict[str, Any]:
        marks, edits = ([x._asdict() for x in entries] for entries in (self.marks, self.edits))
        return {"format": FORMAT, "marks": marks, "edits": edits}

    def marks_of(self, recording: Recording) -> tuple[Verdict, ...]:
        return tuple(mark for x in recording.utterances for mark in self._marks.get(x.id, ()))

    def is_bad(self, id: str, start: float, end: float) -> bool:
        """Whether this stretch of an utterance, in the file's time, overlaps a bad passage."""
        marks = self._marks.get(id, ())
        return any(x.verdict == "bad" and x.start < end and start < x.end for x in marks)

    def retype(self, recording: Recording) -> Input:
        """The recording with its edits made, or a failure that names one which does not fit."""
        try:
            for index, utterance in enumerate(recording.utterances if self._edits else ()):
                # Each round of review saw the text that the round before it left.
                for _, edits in groupby(self._edits.get(utterance.id, ()), lambda x: x.transcript):
                    recording = _retyped(recording, index, edits)
        except InputError as error:
            return Failure(recording.id, str(error))
        return recording

    def mark(self, aligned: AlignedUtterance) -> AlignedUtterance:
        """With confidence 1 for the words of a good passage, and 0 for those of a bad one.

        A good mark lapses once its text has left the transcript. A bad one does not, since the
        fault may be in the audio.
        """
        text = _squeezed(plain_text(aligned.utterance))
        marks = self._marks.get(aligned.utterance.id, ())
        if not (marks := [x for x in marks if x.verdict == "bad" or _squeezed(x.text) in text]):
            return aligned
        words = list(aligned.alignment.words)
        for index, (start, end) in enumerate(_places(aligned)):
            word = words[index]
            for mark in marks:
                if start <= mark.end and mark.start <= end and _holds(mark, word):
                    words[index] = replace(word, confidence=float(mark.verdict == "good"))
        bad = frozenset(
            at
            for at, (start, end) in enumerate(map(aligned.times, words))
            if start is not None and end is not None and words[at].confidence == 0
            if self.is_bad(aligned.utterance.id, start, end)
        )
        alignment = replace(aligned.alignment, words=tuple(words))
        return replace(aligned, alignment=alignment, marked_bad=bad)


def read_verdicts(path: Path) -> Verdicts:
    try:
        content = json.loads(read_text(path, _MAX_MEGABYTES))
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise ValueError(f'its "format" is not "{FORMAT}"')
        marks, edits = _entries(content, "marks", Verdict), _entries(content, "edits", Edit)
        for mark in marks:
            if mark.verdict not in ("good", "bad"):
                raise ValueError(f"the verdict on {mark.id} is {mark.verdict!r}, not good or bad")
    except InputError as error:
        raise SetupError(str(error)) from None
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{path} is not a file that the review page exported: {error}") from None
    return Verdicts(marks, edits)


def _entries(content: dict[str, Any], key: str, kind: type[Note]) -> list[Note]:
    if not isinstance(entries := content.get(key, []), list):
        raise ValueError(f'its "{key}" are not a list')
    types = get_type_hints(kind)
    for number, entry in enumerate(entries, 1):
        for name, wanted in types.items():
            value = entry.get(name) if isinstance(entry, dict) else None
            is_time = isinstance(value, int | float) and 0 <= value < math.inf
            if not (is_time if wanted is float else isinstance(value, wanted)):
                raise ValueError(f'entry {number} of its "{key}" has no valid "{name}"')
    return [kind._make(entry[name] for name in types) for entry in entries]


def _by_id(entries: Iterable[Note]) -> dict[str, list[Note]]:
    grouped = defaultdict(list)
    for entry in entries:
        grouped[entry.id].append(entry)
    return dict(grouped)


def _squeezed(text: str) -> str:
    """With single spaces, as the page shows it."""
    return " ".join(text.split())


def _retyped(recording: Recording, index: int, edits: Iterable[Edit]) -> Recording:
    """Applies edits that were all made on one version of an utterance's text."""
    seen = transcript_hash(recording.utterances[index])
    for edit in sorted(edits, key=attrgetter("at"), reverse=True):  # so that offsets stay true
        text = recording.utterances[index].text
        if not isinstance(text, str):
            raise InputError("it was retyped in review, but its transcript is now a list of tokens")
        if edit.transcript == seen and 0 <= edit.at <= len(text) - len(edit.was):
            at = edit.at
        elif edit.text in _squeezed(text) and (
            edit.was not in text or _squeezed(edit.was) in edit.text
        ):
            continue  # the transcript itself has since been corrected in the same way
        elif edit.was and text.count(edit.was) == 1:
            at = text.index(edit.was)
        else:
            raise InputError(
                f"its transcript has changed since {edit.was[:60]!r} was retyped as "
                f"{edit.text[:60]!r} in review: delete that edit from the verdicts"
            )
        for start, end, new in _changes(edit.was, edit.text):
            recording = _replaced(recording, index, at + start, at + end, new)
    return recording


def _changes(was: str, text: str) -> Iterator[tuple[int, int, str]]:
    """The replacements that turn the words of `was` into those of `text`, last first.

    The line breaks between other words stay, since they end subtitles' cues.
    """
    old, new = list(re.finditer(r"\S+", was)), text.split()
    opcodes = SequenceMatcher(None, [word[0] for word in old], new).get_opcodes()
    for kind, first, stop, new_first, new_stop in reversed(opcodes):
        words = " ".join(new[new_first:new_stop])
        if kind in ("replace", "delete"):
            yield old[first].start(), old[stop - 1].end(), words
        elif kind == "insert" and first:
            yield old[first - 1].end(), old[first - 1].end(), f" {words}"
        elif kind == "insert":
            yield 0, 0, f"{words} " if old else f" {words} "


def _replaced(recording: Recording, index: int, start: int, end: int, new: str) -> Recording:
    """With `new` in place of `text[start:end]` of one utterance."""
    utterances = list(recording.utterances)
    utterances[index] = utterances[index].retyped(start, end, new)
    return replace(recording, utterances=tuple(utterances))


def _places(aligned: AlignedUtterance) -> list[tuple[float, float]]:
    """For each word, its midpoint twice or, if unspoken, the gap between its spoken neighbours."""
    places: list[tuple[float, float]] = []
    last, unspoken = aligned.in_file(0), 0
    for word in aligned.alignment.words:
        start, end = aligned.times(word)
        if start is None or end is None:
            unspoken += 1
        else:
            places += [(last, start)] * unspoken + [((start + end) / 2,) * 2]
            last, unspoken = end, 0
    return places + [(last, aligned.in_file(aligned.alignment.duration))] * unspoken


def _holds(mark: Verdict, word: AlignedWord) -> bool:
    """An unspoken word's gap may touch two passages, so its spelling has to decide."""
    return bool(word.phones) or word.word in mark.text
