"""Spreadsheets, Common Voice's TSV and LJSpeech's `metadata.csv`, as rows of named cells."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice
from pathlib import Path

from aligncli.corpus.audio import AUDIO_SUFFIXES
from aligncli.corpus.layouts.rows import (
    PATH_KEYS,
    TEXT_KEYS,
    TRANSCRIPT_KEYS,
    Fields,
    find_audio,
    key_of,
)
from aligncli.errors import InputError

SEPARATORS = "\t|;,"
HEADING_LINES = 30  # how far down the header may be
SAMPLED_ROWS = 1000  # from which to tell what the columns hold, if there is no header
MAX_LINES_IN_A_ROW = 20_000  # a quoted cell may hold a book, and a stray quote must end somewhere
_AUDIO_NAME = re.compile(rf"(?:{'|'.join(map(re.escape, AUDIO_SUFFIXES))})\b", re.IGNORECASE)
_SPEAKER = re.compile(r"[\w .'’-]*\w\.?")
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(?:[-_]\w{2,4})?")

csv.field_size_limit(max(csv.field_size_limit(), 2**30))  # a cell may hold a whole chapter


def parse_table(text: str, base: Path) -> Iterator[tuple[int, Fields | InputError]] | None:
    """Each row with its line number, or None if the text is not a table of transcripts."""
    lines = text.split("\n")
    filled = [at for at, line in enumerate(lines[: 10 * HEADING_LINES]) if line.strip()]
    for at in filled[:HEADING_LINES]:
        for separator in SEPARATORS:
            keys = [key_of(cell) for cell in _cells(lines, at, separator, at + 1)[0]]
            if {*keys} & {*PATH_KEYS, "id"} and {*keys} & {*TEXT_KEYS, *TRANSCRIPT_KEYS}:
                return _headed(lines, at + 1, separator, keys)
    for separator in "|\t;,":
        rows = [
            cells for at in filled[:HEADING_LINES] if (cells := _bare_cells(lines[at], separator))
        ]
        whole = [cells for cells in rows if len(cells) > 1]
        if len(whole) >= max(1, len(rows) / 2) and (
            separator == "|" or _lists_audio(whole, separator, base)
        ):
            return _bare(lines, separator)
    return None


def _lists_audio(rows: list[list[str]], separator: str, base: Path) -> bool:
    """Whether the first column names audio, and no text seems to be cut by a separator in it."""
    speakers = all(len(x) == 3 for x in rows) and _names_speakers([(x[1], x[2]) for x in rows])
    texts = all(len(x) == 2 or (len(x) == 3 and _restates(*x[1:])) for x in rows)
    if texts or (speakers and separator == "\t"):
        for name, *_ in rows:
            with suppress(InputError):
                return bool(find_audio(name, base))
    return False


def _headed(
    lines: list[str], at: int, separator: str, keys: list[str]
) -> Iterator[tuple[int, Fields | InputError]]:
    while not keys[-1]:
        keys.pop()
    while at < len(lines):
        # LJSpeech's quotation marks are part of the text, and need not be closed.
        cells, end = _cells(lines, at, separator, at + 1 if separator == "|" else len(lines))
        while cells and not cells[-1].strip():
            cells.pop()
        if len(cells) > len(keys) and keys[-1] in TEXT_KEYS:  # unquoted text with separators
            cells[len(keys) - 1 :] = lines[at].split(separator, len(keys) - 1)[len(keys) - 1 :]
        if len(cells) > len(keys):
            yield at + 1, InputError(f"it has {len(cells)} cells, and the header has {len(keys)}")
        elif cells and [key_of(cell) for cell in cells[:2]] != keys[:2]:  # else the header again
            yield at + 1, dict(zip(keys, chain(cells, [""] * len(keys)), strict=False))
        at = end


def _bare(lines: list[str], separator: str) -> Iterator[tuple[int, Fields]]:
    """`id|text|normalised text` or `id|text`; TTS recipes also write `path|speaker|text`."""
    rows = [(number, _bare_cells(line, separator)) for number, line in enumerate(lines, 1)]
    sample = [cells for _, cells in rows[:SAMPLED_ROWS] if len(cells) > 2]
    has_language = bool(sample) and all(len(x) > 3 and _LANGUAGE.fullmatch(x[2]) for x in sample)
    has_speaker = _names_speakers([(x[1], x[2 + has_language]) for x in sample])
    for number, cells in dropwhile(lambda row: len(row[1]) < 2, rows):  # a title has one cell
        if cells:
            name, text, third, fourth = [*cells, "", "", ""][:4]
            if has_speaker and has_language:
                yield number, {"id": name, "text": fourth, "speaker": text, "language": third}
            elif has_speaker or (third and text.isdigit() and _AUDIO_NAME.search(name)):
                yield number, {"id": name, "text": third, "speaker": text}
            else:
                yield number, {"id": name, "text": third if _restates(text, third) else text}


def _names_speakers(pairs: list[tuple[str, str]]) -> bool:
    """Whether the first of two columns is names and the second text, and not the reverse.

    Names are short, and they repeat more than texts do.
    """
    if all(_restates(*pair) and re.search(r"[^\W\d]{2}", pair[0]) for pair in pairs):
        return False
    if any(len(name.split()) > 3 or not _SPEAKER.fullmatch(name) for name, _ in pairs):
        return False
    names, texts = zip(*pairs, strict=True)
    name_words, text_words = (len(" ".join(column).split()) for column in (names, texts))
    if not any(map(str.isalpha, "".join(names))):  # a number, which the text may spell out
        return len(set(names)) < len(set(texts))
    if text_words > 2 * name_words:
        return len(set(names)) <= len(set(texts)) or text_words > 3 * len(texts)
    return len(set(names)) < len(set(texts)) and name_words <= text_words


def _bare_cells(line: str, separator: str) -> list[str]:
    # LJSpeech's quotation marks are text, unless a spreadsheet has been at them.
    quoting = separator != "|" or line.startswith('"') or '""' in line
    cells = _cells([line], 0, separator, 1)[0] if quoting else line.split(separator)
    return [cell.strip() for cell in cells if cell.strip()]


def _restates(text: str, third: str) -> bool:
    """Whether a third cell is the normalised text, and not a speaker or a remark."""
    written, normalised = (re.findall(r"\w+", each.lower()) for each in (text, third))
    kept = [word for word in written if word.isalpha()]
    shared = sum(map(set(normalised).__contains__, kept))
    return bool(third) and (shared > len(kept) / 2 or len(kept) < min(len(written), 2))


def _cells(lines: list[str], at: int, separator: str, limit: int) -> tuple[list[str], int]:
    """The row that starts on line `at`, and the line after it.

    A quoted cell may span lines, but a stray quotation mark must not swallow the rows below.
    """
    if '"' in lines[at]:
        row = _until_next_row(lines[n] for n in range(at, limit))
        reader = csv.reader(row, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            return next(reader), at + reader.line_num
        except csv.Error:
            pass
    return lines[at].split(separator), at + 1


def _until_next_row(lines: Iterator[str]) -> Iterator[str]:
    """A row names one audio file, so the line that names a second begins another row."""
    named = 0
    for at, line in enumerate(islice(lines, MAX_LINES_IN_A_ROW)):
        if (named := named + bool(_AUDIO_NAME.search(line))) > 1:
            return
        yield (line if line.count('"') % 2 or at else line.rstrip(" ")) + "\n"
