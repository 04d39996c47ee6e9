"""Praat's TextGrid: long, short or binary.

All three hold the same values in the same order. In the text forms, those are the free-standing
numbers and quoted texts, and to Praat the rest is comment. praatio's own parser goes by the
comments instead, so it misreads negative times and exponents, labels that look like its keywords,
and files that were cut short.
"""

import math
import re
import struct
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import Any, NamedTuple

from aligncli.errors import InputError

BINARY_HEADER = b"ooBinaryFile\x08TextGrid"
_VALUE = re.compile(
    r'[^"!\d.+-]*+'  # skips a comment in one step, which is twice as fast as searching through it
    r'(?:"((?:[^"]++|"")*+)"|![^\n]*'
    r"|(?<![^\s=])([-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d+)?)(?![^\s!])|.|\Z)"
)
_UTF16_FOLLOWS = 0xFFFF  # in place of a binary text's length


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
    start, end, tiers = number(), number(), _tiers(number, number, label, label)
    if next(values, None) is not None:
        raise InputError("it is damaged: it has more tiers or intervals than it says")
    return start, end, tiers


def parse_binary_textgrid(content: bytes) -> tuple[float, float, list[Tier]]:
    """From what follows `BINARY_HEADER`."""
    file = BytesIO(content)

    def read(format: str) -> Any:
        return struct.unpack(f">{format}", file.read(struct.calcsize(f">{format}")))[0]

    def time() -> float:
        if not math.isfinite(value := read("d")):
            raise struct.error
        return value

    def label() -> str:
        if (length := read("H")) != _UTF16_FOLLOWS:
            return read(f"{length}s").decode("latin-1")
        pairs = bytearray()
        for _ in range(read("H")):  # characters, some of which take a second unit
            pairs += read("2s")
            pairs += read("2s") if 0xD8 <= pairs[-2] <= 0xDB else b""
        return pairs.decode("utf-16-be")

    try:
        start, end, has_tiers = time(), time(), read("?")
        readers = time, lambda: read("i"), lambda: read(f"{read('B')}s").decode(), label
        return start, end, _tiers(*readers) if has_tiers else []
    except (struct.error, UnicodeError):
        raise InputError("it is damaged or cut short") from None


def _tiers(
    time: Callable[[], float],
    size: Callable[[], float],
    class_name: Callable[[], str],
    label: Callable[[], str],
) -> list[Tier]:
    tiers = []
    for _ in range(int(size())):
        points, name, *_ = class_name() == "TextTier", label(), time(), time()
        entries = [
            (time(), label().strip()) if points else (time(), time(), label().strip())
            for _ in range(int(size()))
        ]
        tiers.append(Tier(name, [entry for entry in entries if entry[-1]], points, not points))
    return tiers


def _values(text: str) -> Iterator[str | float]:
    for match in _VALUE.finditer(text):
        if match[1] is not None:
            yield match[1].replace('""', '"')
        elif match[2]:
            yield float(match[2]) + 0.0  # Praat can write -0
