"""Keeps a user's text from breaking the file that it is written to."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from aligncli.files import atomic

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# Where lists are written with semicolons, a spreadsheet starts a new cell after each.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[-=+@])')


def one_line(text: str) -> str:
    """With a space for each run of tabs, line ends and other control characters."""
    return text if text.isprintable() else _BREAKS.sub(" ", text).strip()


def json_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False, check_circular=False)
    if not line.isascii():  # JSON allows these raw, but `splitlines` and JavaScript end lines there
        line = re.sub("[\x85\u2028\u2029]", lambda end: json.dumps(end[0])[1:-1], line)
    return line + "\n"


def encode(text: str) -> bytes:
    """UTF-8, in which a file name's undecodable bytes become escapes that JSON reads back."""
    return text.encode("utf-8", "backslashreplace")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    with (
        atomic(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(
            [_FORMULA.sub(r"\1'", one_line(x)) if x and isinstance(x, str) else x for x in row]
            for row in rows
        )
