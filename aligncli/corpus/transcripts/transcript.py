"""A transcript's text, with the parts of it that may not be speech, and its subtitle cues."""

from bisect import bisect_right
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

MAX_MEGABYTES = 20  # of a transcript: 24 hours of subtitles take about 2
UNKNOWN_SPEAKER = "unknown"
_LISTED = 20  # different marks in the report; titles are all listed


class Mark(NamedTuple):
    """`text[first:last]`, which looks like something other than speech.

    `spoken` is at first a guess from the text alone, which the audio may overturn. A mark that
    is not spoken is left out, except for a `tag` such as `[door slams]`, which names a sound.
    A format that has its own field for speakers or times gives marks of no length.
    """

    kind: Literal["label", "stamp", "title", "note", "tag"]
    first: int
    last: int
    spoken: bool = False
    group: str = ""  # marks with one group are all spoken or all not; a label's is its speaker
    seconds: float = 0.0  # a stamp's time


class Cue(NamedTuple):
    """A subtitle as it came. What is said in it is `text[first:last]`."""

    start: float
    end: float
    markup: str  # what it shows, written as in WebVTT whatever its format was
    first: int = 0
    last: int = 0
    continued: bool = False  # the next cue takes over at once, and shows some of the same text


class Hint(NamedTuple):
    """When the transcript says that `text[first:last]` is spoken, by a clock that may be wrong."""

    first: int
    last: int
    start: float
    end: float | None


@dataclass(frozen=True)
class Transcript:
    text: str
    marks: tuple[Mark, ...] = ()  # in the text's order
    cues: tuple[Cue, ...] = ()  # in the file's order
    subtitle_format: str = ""  # that of `subtitle_file`
    subtitle_file: str = ""  # the whole file that the cues came from, to be written back re-timed

    @cached_property
    def speech(self) -> str:
        """The text to align. It has spaces for what is left out, so that offsets stay the same."""
        left_out = [(x.first, x.last) for x in self.marks if not x.spoken and x.kind != "tag"]
        spoken_tags = [x for x in self.marks if x.spoken and x.kind == "tag"]
        brackets = [(at, at + 1) for x in spoken_tags for at in (x.first, x.last - 1)]
        return blanked(self.text, left_out + brackets)

    def overturned(self, marks: Collection[Mark]) -> "Transcript":
        """With the opposite guess for each of `marks`."""
        changed = (x._replace(spoken=not x.spoken) if x in marks else x for x in self.marks)
        return replace(self, marks=tuple(changed))

    def retyped(self, first: int, last: int, new: str) -> "Transcript":
        """With `new` in place of `speech[first:last]`. Labels inside that part move to its end."""
        end = first + len(new)

        def moved(at: int) -> int:
            return at if at <= first else max(end, at - last + end)

        marks = (
            x._replace(first=moved(x.first), last=moved(x.last if x.first >= last else x.first))
            if x.last > first
            else x
            for x in self.marks
        )
        cues = (x._replace(first=moved(x.first), last=moved(x.last)) for x in self.cues)
        text = self.text[:first] + new + self.text[last:]
        return replace(self, text=text, marks=tuple(marks), cues=tuple(cues))

    def speaker_at(self, character: int) -> str | None:
        """None if the transcript names no speakers."""
        if not self._labels:
            return None
        at = bisect_right(self._labels, character, key=lambda label: label.first)
        return self._labels[at - 1].group if at else UNKNOWN_SPEAKER

    @cached_property
    def _labels(self) -> list[Mark]:
        """Not those within a title, such as `Date:`."""
        unspoken = [x for x in self.marks if not x.spoken]
        titles = {x.first for x in unspoken if x.kind == "title"}
        return [x for x in unspoken if x.kind == "label" and x.first not in titles]

    @property
    def hints(self) -> list[Hint]:
        """In the text's order."""
        if self.cues:
            return sorted(Hint(x.first, x.last, x.start, x.end) for x in self.cues)
        stamps = [(x.last, x.seconds) for x in self.marks if x.kind == "stamp" and not x.spoken]
        return [
            Hint(first, last, start, end)
            for (first, start), (last, end) in pairwise([*stamps, (len(self.text), None)])
            if start is not None
        ]

    @property
    def left_out(self) -> str:
        """What is not aligned, for the report."""
        marks = [x for x in self.marks if not x.spoken and x.kind != "tag" and x.first < x.last]
        written = [(x.kind, " ".join(self.text[x.first : x.last].split())) for x in marks]
        written = [(kind, text) for kind, text in written if any(map(str.isalnum, text))]
        labels = [x.group for x in self._labels if x.first < x.last]
        notes = list(dict.fromkeys([*labels, *(text for kind, text in written if kind == "note")]))
        titles = dict.fromkeys(text for kind, text in written if kind == "title")
        parts = [*titles, *notes[:_LISTED]]
        counts = {
            "more": len(notes[_LISTED:]),
            "time stamps": sum(kind == "stamp" for kind, _ in written),
        }
        return ", ".join(
            [*(f'"{x}"' for x in parts), *(f"{n} {x}" for x, n in counts.items() if n)]
        )


def blanked(text: str, spans: Iterable[tuple[int, int]], filler: str = " ") -> str:
    """With `filler` for every character in `spans`, which may overlap."""
    parts, at = [], 0
    for first, last in sorted(spans):
        if last > (first := max(first, at)):
            parts += [text[at:first], filler * (last - first)]
            at = last
    return "".join(parts) + text[at:]
