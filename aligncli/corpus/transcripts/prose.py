"""Plain text: finds everything in it that may not be speech."""

import re
from collections.abc import Iterable
from operator import attrgetter

from aligncli.corpus.transcripts.annotations import (
    find_annotations,
    find_announcements,
    find_headings,
    find_numbering,
)
from aligncli.corpus.transcripts.labels import find_labels
from aligncli.corpus.transcripts.spelling import is_jefferson, restore_spelling
from aligncli.corpus.transcripts.stamps import find_stamps
from aligncli.corpus.transcripts.transcript import Mark, Transcript, blanked

_MAY_HAVE_MARKS = re.compile(r"\A[\d#]|[\n\t\[(<（【［:：&*°↑↓⁰¹²³⁴-⁹]")


def parse_prose(text: str, speaker_labels: bool = True) -> Transcript:
    if not _MAY_HAVE_MARKS.search(text := text.strip()):  # as in most of a large corpus
        return Transcript(text)
    jefferson, text = is_jefferson(text), restore_spelling(text)
    marks = find_numbering(_without(text, ()))
    stamps = find_stamps(_without(text, marks))
    labels = find_labels(_without(text, marks), stamps) if speaker_labels else []
    conversation = any(not mark.spoken for mark in stamps + labels)
    marks += stamps + labels + find_headings(text)
    marks += find_announcements(_without(text, marks)) if conversation else []
    marks += find_annotations(_without(text, marks), conversation, jefferson)
    return Transcript(text, in_order(marks))


def in_order(marks: Iterable[Mark]) -> tuple[Mark, ...]:
    return tuple(sorted(dict.fromkeys(marks), key=attrgetter("first")))


def _without(text: str, marks: Iterable[Mark]) -> str:
    """With plain spaces for unspoken marks, and for the no-break spaces beside names and times."""
    spans = [(mark.first, mark.last) for mark in marks if not mark.spoken]
    return blanked(text, spans).replace("\xa0", " ").replace("\u202f", " ")
