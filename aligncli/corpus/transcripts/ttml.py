"""TTML, which is also called DFXP, IMSC and EBU-TT.

pysubs2 refuses `dur`, and times in frames or ticks, which most broadcasters' files have.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from aligncli.corpus.transcripts.cue_text import escape
from aligncli.corpus.transcripts.stamps import seconds
from aligncli.corpus.transcripts.transcript import Cue
from aligncli.errors import InputError

_OFFSET_TIME = re.compile(r"(\d++(?:\.\d++)?)(h|m|s|ms|f|t)")
_CLOCK_TIME = re.compile(r"((?:\d{1,4}:){0,2}\d{1,6}(?:\.\d++)?)(?::(\d++)(?:\.\d++)?)?")
_TAGS = {
    ("fontStyle", "italic"): "i",
    ("fontWeight", "bold"): "b",
    ("textDecoration", "underline"): "u",
    ("ruby", "text"): "rt",
}


class _Head(NamedTuple):
    units: dict[str, float]  # in seconds
    styles: dict[str, dict[str, str]]  # by id


def parse_ttml(source: str) -> list[Cue]:
    """A cue for each paragraph."""
    try:
        root = fromstring(source.lstrip())
        for element in root.iter():  # each version of TTML has namespaces of its own
            element.tag = _local(element.tag)
            element.attrib = {_local(key): value for key, value in element.items()}
        if root.tag != "tt":
            raise ValueError(f"it starts with <{root.tag[:40]}>, not <tt>")
        frame = 1 / float(root.get("frameRate", 30))
        tick = 1 / float(root.get("tickRate", 1))
        units = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": frame, "t": tick}
        head = _Head(units, {x.get("id", ""): x.attrib for x in root.iter("style")})
        return [cue for body in root.iterfind("body") for cue in _cues(body, head, 0.0, None)]
    except (ParseError, ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(f"it is damaged, or is not TTML ({error})") from None


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _cues(element: Element, head: _Head, origin: float, end: float | None) -> Iterator[Cue]:
    """An element's times count from the start of its parent, which is `origin`."""
    start = origin + _time(element.get("begin", "0s"), head)
    if until := element.get("end"):
        end = origin + _time(until, head)
    elif duration := element.get("dur"):
        end = start + _time(duration, head)
    if element.tag == "p":
        lines = (" ".join(line.split()) for line in _markup(element, head).split("\n"))
        yield Cue(start, start if end is None else end, "\n".join(filter(None, lines)))
    else:
        for child in element:
            yield from _cues(child, head, start, end)


def _time(written: str, head: _Head) -> float:
    time = math.nan
    if offset := _OFFSET_TIME.fullmatch(written.strip()):
        time = float(offset[1]) * head.units[offset[2]]
    elif clock := _CLOCK_TIME.fullmatch(written.strip()):
        time = seconds(clock[1]) + int(clock[2] or 0) * head.units["f"]
    if not 0 <= time < 1e9:
        raise ValueError(f"{written[:40]!r} is not a time")
    return time


def _markup(element: Element, head: _Head) -> str:
    if element.tag not in ("p", "span"):
        return "\n" * (element.tag == "br")
    parts = [escape(element.text or "").replace("\n", " ")]
    for child in element:
        parts += [_markup(child, head), escape(child.tail or "").replace("\n", " ")]
    styles = [element.attrib, *(head.styles.get(x, {}) for x in element.get("style", "").split())]
    markup = "".join(parts)
    for (key, value), tag in _TAGS.items():
        if any(style.get(key) == value for style in styles):
            markup = f"<{tag}>{markup}</{tag}>"
    return markup
