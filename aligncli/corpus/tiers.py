"""Reads the tiers of a TextGrid or an ELAN file, with distinct names and ordered intervals."""

import re
from itertools import count, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from aligncli.corpus.elan import parse_elan
from aligncli.corpus.textgrid import BINARY_HEADER, Tier, parse_binary_textgrid, parse_textgrid
from aligncli.errors import InputError
from aligncli.files import read_text

if TYPE_CHECKING:
    from praatio.textgrid import Textgrid

MAX_MEGABYTES = 500  # the words and phones of 24 hours take about 150
SLIGHT_OVERLAP = 0.1  # seconds: converters that round their times leave less than this
SPACER = re.compile(r"spacer \d+")  # the empty tiers that we write


def read_textgrid(path: str | Path) -> "Textgrid":
    """A TextGrid's or ELAN file's labelled intervals and points. A second `Mary` is `Mary_2`."""
    from praatio.textgrid import IntervalTier, PointTier, Textgrid

    start, end, tiers = read_tiers(Path(path))
    grid = Textgrid(start, end)
    for name, entries, points, _ in tiers:
        kind = PointTier if points else IntervalTier
        grid.addTier(kind(name, entries, start, end), reportingMode="silence")  # type: ignore[arg-type]
    return grid


def read_tiers(path: Path) -> tuple[float, float, list[Tier]]:
    """The start, the end and the tiers of a TextGrid or an ELAN file."""
    binary = _binary(path)
    text = "" if binary else read_text(path, MAX_MEGABYTES)
    try:
        parse = parse_elan if path.suffix.lower() == ".eaf" else parse_textgrid
        start, end, tiers = parse_binary_textgrid(binary) if binary else parse(text)
        return start, end, tidied(tiers)
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None


def tidied(tiers: list[Tier]) -> list[Tier]:
    """Each with a name of its own, and its entries in order."""
    named: dict[str, Tier] = {}
    for name, entries, points, speech in tiers:
        names = (f"{name}_{n}" if n > 1 else name for n in count(1))
        name = next(free for free in names if free not in named)
        entries = sorted(entries) if points else _without_overlaps(name, entries)
        named[name] = Tier(name, entries, points, speech)
    return list(named.values())


def _binary(path: Path) -> bytes | None:
    """The file's bytes, if Praat saved it as binary. Any fault is left for `read_text` to name."""
    try:
        with path.open("rb") as file:
            if file.read(len(BINARY_HEADER)) == BINARY_HEADER:
                return file.read(MAX_MEGABYTES * 10**6)
    except OSError:
        pass
    return None


def _without_overlaps(name: str, entries: list[tuple]) -> list[tuple]:
    """In order. An interval that slightly overlaps the next ends where that one begins."""
    apart = []
    for (start, end, label), (following, *_) in pairwise([*sorted(entries), (float("inf"),)]):
        if end - following > SLIGHT_OVERLAP or min(end, following) <= start:
            problem = "overlaps the next" if end > start else "has no length"
            raise InputError(f"the interval at {start:g} s on the tier {name!r} {problem}")
        apart.append((start, min(end, following), label))
    return apart
