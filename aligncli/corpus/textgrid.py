"""Praat's TextGrid, long or short.

To Praat such a file is a sequence of free-standing numbers, quoted texts and <flags>, and the rest
is comment. praatio's own parser goes by the comments instead, so it misreads negative times and
exponents, labels that look like its keywords, and files that were cut short.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from aligncli.errors import InputError

_VALUE = re.compile(
    r'"((?:[^"]++|"")*+)"|![^\n]*|(?<![^\s=])([-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d+)?)(?![^\s!])'
)


class Tier(NamedTuple):
    name: str
    entries: list[tuple]  # (start, end, label) or (time, label), without the unlabelled
    points: bool = False
    speech: bool = True  # unless the file itself says that it is something else


def parse_textgrid(text: str) -> tuple[float, float, list[Tier]]:
    """The start, the end and the tiers."""
    values = _values(text)

    def number() -> float:
        if isinstance(value := next(values, ""), str) or not math.isfinite(value):
            raise InputError("it is damaged or cut short: a number is missing")
        return value

    def label() -> str:
        if not isinstance(value := next(values, None), str):
            raise InputError("it is damaged or cut short: a quoted text is missing")
        return value

    if not str(next(values, "")).startswith("ooTextFile") or next(values, "") != "TextGrid":
        raise InputError('it is not a TextGrid from Praat\'s "Save as text file"')
    start, end, tiers = number(), number(), []
    for _ in range(int(number())):
        points, name, *_ = label() == "TextTier", label(), number(), number()
        entries = [
            (number(), label().strip()) if points else (number(), number(), label().strip())
            for _ in range(int(number()))
        ]
        tiers.append(Tier(name, [entry for entry in entries if entry[-1]], points, not points))
    if next(values, None) is not None:
        raise InputError("it is damaged: it has more tiers or intervals than it says")
    return start, end, tiers


def _values(text: str) -> Iterator[str | float]:
    for match in _VALUE.finditer(text):
        if match[1] is not None:
            yield match[1].replace('""', '"')
        elif match[2]:
            yield float(match[2]) + 0.0  # Praat can write -0
