"""A table of speakers, times and text, as FAVE reads it and ELAN exports it."""

import csv
import re
from collections import defaultdict

from aligncli.corpus.textgrid import Tier
from aligncli.corpus.transcripts.stamps import seconds
from aligncli.errors import InputError

_TIME = re.compile(r"\d{1,9}(?:[.,]\d+)?(?:[eE][-+]?\d\d?)?|\d\d?:\d\d:\d\d[.,]\d+")
_ADJACENT_NUMBERS = re.compile(r"\d[\"' ]*+[\t;,][\"' ]*+\d")
_HEADING_LINES = 10

_Row = tuple[str, float, float, str]  # the speaker, the start, the end and the text


def parse_columns(text: str, is_csv: bool) -> tuple[list[Tier], str] | None:
    """A tier for each speaker, and the lines above the table. None if the text is no such table."""
    if not _ADJACENT_NUMBERS.search(text, 0, 5000):
        return None
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip(" \t;,")]
    for separator in "\t;,":
        rows = [_row(line, separator) for _, line in lines[: 3 * _HEADING_LINES]]
        first = next((at for at, row in enumerate(rows) if row), len(rows))
        if not (separator == "\t" or is_csv or _has_precise_times(rows)):
            continue
        if first < min(_HEADING_LINES, len(rows)) and sum(map(bool, rows)) > len(rows[first:]) / 2:
            break
    else:
        return None
    entries: dict[str, list[tuple]] = defaultdict(list)
    # A line above the first row is a title or a header, unless it is a row with a fault.
    timed = (any(map(_TIME.fullmatch, line.split(separator)[1:])) for _, line in lines[:first])
    first = next((at for at, has_time in enumerate(timed) if has_time), first)
    for number, line in lines[first:]:
        if not (row := _row(line, separator)):
            raise InputError(f"line {number} is not a speaker, a start, an end and a text")
        speaker, *entry = row
        entries[speaker] += [tuple(entry)] * bool(entry[-1])
    title = " ".join(line for _, line in lines[:first])
    return [Tier(speaker, own) for speaker, own in entries.items()], title


def _has_precise_times(rows: list[_Row | None]) -> bool:
    """Prose has numbers between commas too: `It cost $1,234,567,890`, or `Ready, 1, 2, go`."""
    times = [row[1:3] for row in rows if row and row[1] < row[2]]
    return len(times) > 1 and any(start % 1 or end % 1 for start, end in times)


def _row(line: str, separator: str) -> _Row | None:
    """Of `[code] speaker start end [duration] text`."""
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:  # the quotation marks are the text's own
        cells = line.split(separator)
    cells = [cell.strip() for cell in cells]
    is_time = [bool(_TIME.fullmatch(cell)) for cell in cells[:6]]
    # The later start comes first, since a speaker's code and name may both be numbers.
    for at in (2, 1):
        names = [cell for cell in cells[:at] if cell]
        if names and len(cells) > at + 2 - (at == 2) and is_time[at] and is_time[at + 1]:
            start, end = _seconds(cells[at]), _seconds(cells[at + 1])
            if at == 2 and is_time[1] and abs(start - _seconds(cells[1]) - end) < 0.002:
                continue  # these are the end and the duration
            said = [cell for cell in cells[at + 2 :] if cell]
            if len(said) > 1 and _TIME.fullmatch(said[0]):
                del said[0]  # the duration
            return names[-1], start, end, (", " if separator == "," else " ").join(said)
    return None


def _seconds(time: str) -> float:
    return seconds(time) if ":" in time else float(time.replace(",", "."))
