"""The user's pronunciation dictionary."""

import csv
import re
from itertools import takewhile
from pathlib import Path

from aligncli.errors import InputError, SetupError
from aligncli.files import read_text
from aligncli.text.word import Pronunciation, key_of

Line = tuple[int, str, list[str]]  # its number, its word, and what follows

_COMMENT = re.compile(r"^\s*(?:;;;|#+\s|#+$).*|(?<=[A-Z012])\s+#\s+[a-z]{3}.*")
_DECIMAL = re.compile(r"-?\d*[.,]\d+(?:[eE][-+]?\d+)?|\d[eE]-\d+")
_NO_VALUE = re.compile(r"(?i:nan|-?inf)|None|null|NULL|NA|#?N/A")  # as scripts and sheets write it
_QUOTED_CELL = re.compile(r'(?<![^\t])"((?:[^"\t]|"")+)"(?![^\t])')
_WORD = re.compile(r"[^\d#.,]")
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")


def read_dictionary(path: str | Path) -> dict[str, tuple[Pronunciation, ...]]:
    """Each lower-case word's pronunciations, in the file's order. Raises `SetupError`."""
    try:
        text = read_text(path)
    except InputError as error:
        raise SetupError(str(error)) from None
    uncommented = (_COMMENT.sub("", x) if "#" in x or ";" in x else x for x in text.split("\n"))
    lines = _split([(n, x.strip()) for n, x in enumerate(uncommented, 1) if x.strip(" \t,;")])
    # In X-SAMPA, a lone "1" is a vowel.
    weighted = all(rest[:1] == ["1"] for _, _, rest in lines[1:]) and len(lines) > 1
    weighted = weighted or any(rest and _DECIMAL.fullmatch(rest[0]) for _, _, rest in lines)
    entries: dict[str, tuple[Pronunciation, ...]] = {}
    for number, word, rest in _without_heading(lines):
        if not (phones := tuple(rest[_count_numbers(rest) if weighted else 0 :])):
            raise SetupError(f"line {number} of {path} has no phones after {word[:40]!r}")
        key = key_of(_VARIANT.sub("", word))
        if phones not in (known := entries.get(key, ())):
            entries[key] = (*known, phones)
    return entries


def _split(lines: list[tuple[int, str]]) -> list[Line]:
    for separator in ",;":  # a spreadsheet's
        start = re.compile(rf'(?:"[^"]+"|[^\s,;]+){separator}')
        if sum(bool(start.match(line)) for _, line in lines) > len(lines) / 2:
            rows = ((n, next(csv.reader([line], delimiter=separator))) for n, line in lines)
            return [(n, word.strip(), " ".join(rest).split()) for n, (word, *rest) in rows]
    # If tabs part the columns and spaces the phones, a word may have spaces in it.
    tabbed = sum(" " in line.rpartition("\t")[2] and "\t" in line for _, line in lines)
    return [(number, *_split_line(line, tabbed > len(lines) / 2)) for number, line in lines]


def _split_line(line: str, tabbed: bool) -> tuple[str, list[str]]:
    if '"' in line:
        line = _QUOTED_CELL.sub(lambda cell: cell[1].replace('""', '"'), line)
    fields, words = line.split() or [line], 1
    if tabbed and "\t" in line:
        head, _, phones = line.rpartition("\t")
        if " " in phones or "\t" not in head:
            others = head.split()[1:]
            words += next((at for at, x in enumerate(others) if not _WORD.match(x)), len(others))
    return " ".join(fields[:words]), fields[words:]


def _count_numbers(fields: list[str]) -> int:
    """A probability, and up to three numbers about pauses. With fewer, a 1 may be a phone."""
    numbers = list(takewhile(lambda x: x in ("0", "1") or _is_decimal(x), fields[:4]))
    while 1 < len(numbers) < 4 and not _is_decimal(numbers[-1]):
        numbers.pop()
    return len(numbers)


def _is_decimal(field: str) -> bool:
    return bool(_DECIMAL.fullmatch(field) or _NO_VALUE.fullmatch(field))


def _without_heading(lines: list[Line]) -> list[Line]:
    """A title or a header has whole words, or nothing, where the phones would be."""
    for at, (_, _, rest) in enumerate(lines[:4]):
        long = {field for field in rest if re.fullmatch(r"\W*[^\W\d_]{5,}\W*", field)}
        if rest and not long - {field for _, _, later in lines[at + 1 :] for field in later}:
            return lines[at:] if at < 2 or any(rest for _, _, rest in lines[:at]) else lines
    return lines
