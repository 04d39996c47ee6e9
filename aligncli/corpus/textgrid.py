"""Praat's TextGrid: long, short or binary.

All three hold the same values in the same order. In the text forms, those are the free-standing
numbers and quoted texts, and to Praat the rest is comment. praatio's own parser goes by the
comments instead, so it misreads negative times and exponents, labels that look like its keywords,
and files that were cut short. Its writer takes a thirtieth of the time of a whole alignment.
"""

import math
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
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


def format_textgrid(start: float, end: float, tiers: Sequence[Tier], short: bool = False) -> str:
    """The long or the short text form. Here a tier's intervals must be gapless, and all count."""
    extent = _numbers([start, end])
    if short:
        lines = [*extent, "<exists>", str(len(tiers))]
    else:
        lines = ["xmin = {} \nxmax = {} \ntiers? <exists> ".format(*extent)]
        lines.append(f"size = {len(tiers)} \nitem []: ")
    for number, tier in enumerate(tiers, 1):
        lines += _tier_lines(number, tier, extent, short)
    return 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n' + "\n".join(lines) + "\n"


def _tier_lines(number: int, tier: Tier, extent: list[str], short: bool) -> list[str]:
    name, *labels = [x.replace('"', '""') for x in (tier.name, *[x[-1] for x in tier.entries])]
    kind, items = ("TextTier", "points") if tier.points else ("IntervalTier", "intervals")
    starts = _numbers([entry[0] for entry in tier.entries])
    columns = [starts] if tier.points else [starts, [*starts[1:], extent[1]]]
    rows = enumerate(zip(*columns, labels, strict=True), 1)
    if short:
        head = [f'"{kind}"', f'"{name}"', *extent, str(len(labels))]
        return head + ["\n".join([*times, f'"{label}"']) for _, (*times, label) in rows]
    head = [
        f'    item [{number}]:\n        class = "{kind}" \n        name = "{name}" ',
        "        xmin = {} \n        xmax = {} ".format(*extent),
        f"        {items}: size = {len(labels)} ",
    ]
    if tier.points:
        return head + [
            f'        points [{n}]:\n            number = {time} \n            mark = "{label}" '
            for n, (time, label) in rows
        ]
    return head + [
        f"        intervals [{n}]:\n            xmin = {start} \n            xmax = {end} \n"
        f'            text = "{label}" '
        for n, (start, end, label) in rows
    ]


def _numbers(times: Iterable[float]) -> list[str]:
    return [str(time).removesuffix(".0") for time in times]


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
