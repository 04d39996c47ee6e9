"""The user's pronunciation dictionary."""

import csv
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise, takewhile
from pathlib import Path

from aligncli.errors import InputError, SetupError
from aligncli.files import read_text
from aligncli.text.ipa import manner
from aligncli.text.word import Pronunciation, key_of

Line = tuple[int, str, list[str]]  # its number, its word, and what follows
Probabilities = dict[Pronunciation, float]

_COMMENT = re.compile(r"^\s*(?:;;;|#+\s|#+$).*|(?<=[A-Z012])\s+#\s+[a-z]{3}.*")
_DECIMAL = re.compile(r"-?\d*[.,]\d+(?:[eE][-+]?\d+)?|\d[eE]-\d+")
_NO_VALUE = re.compile(r"(?i:nan|-?inf)|None|null|NULL|NA|#?N/A")  # as scripts and sheets write it
_QUOTED_CELL = re.compile(r'(?<![^\t])"((?:[^"\t]|"")+)"(?![^\t])')
_WORD = re.compile(r"[^\d#.,]")
_FULL_WIDTH = re.compile("[！-～]+")  # ASCII, as Chinese and Japanese keyboards type it
_PHONES_HEADING = re.compile(r"(?i:ipa|pron|phon|g2p)")  # too short to pass for whole words
_PHONES_A_LETTER = 1.2  # at most, in a word that is spelt in full: "music" has six
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")


def read_dictionary(path: str | Path) -> dict[str, tuple[Pronunciation, ...]]:
    """Each lower-case word's pronunciations, the likeliest first. Raises `SetupError`."""
    try:
        text = read_text(path)
    except InputError as error:
        raise SetupError(str(error)) from None
    text = _FULL_WIDTH.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    uncommented = (_COMMENT.sub("", x) if "#" in x or ";" in x else x for x in text.split("\n"))
    lines = _split([(n, x.strip()) for n, x in enumerate(uncommented, 1) if x.strip(" \t,;")])
    # In X-SAMPA, a lone "1" is a vowel.
    weighted = all(rest[:1] == ["1"] for _, _, rest in lines[1:]) and len(lines) > 1
    weighted = weighted or any(rest and _DECIMAL.fullmatch(rest[0]) for _, _, rest in lines)
    entries: dict[str, Probabilities] = {}
    for number, word, rest in _without_heading(lines):
        numbers = _count_numbers(rest) if weighted else 0
        if not (phones := tuple(rest[numbers:])):
            raise SetupError(f"line {number} of {path} has no phones after {word[:40]!r}")
        variants = entries.setdefault(key_of(_VARIANT.sub("", word)), {})
        variants.setdefault(phones, _probability(rest[0]) if numbers else 1.0)
    for key in [key for key, variants in entries.items() if _has_stray_period(key, variants)]:
        entries[key[:-1]] = entries.pop(key) | entries.get(key[:-1], {})
    if _is_sorted(entries.values()):
        entries = _fullest_first(entries)
    return {key: tuple(sorted(x, key=x.__getitem__, reverse=True)) for key, x in entries.items()}


def _has_stray_period(key: str, variants: Iterable[Pronunciation]) -> bool:
    """`tomato.` was copied from a sentence's end, but `no.` or `dept.` says more than it spells."""
    word = key.removesuffix(".")
    if word == key or len(word) < 3 or "." in word:
        return False
    return all(len(phones) <= _PHONES_A_LETTER * len(word) for phones in variants)


def _probability(field: str) -> float:
    return float(field.replace(",", ".")) if field == "1" or _DECIMAL.fullmatch(field) else 0.0


def _is_sorted(words: Iterable[Iterable[Pronunciation]]) -> bool:
    """Whether variants are in alphabetical order, as MFA's are, which puts "of" as [f] first.

    Their order then says nothing, and the fullest form is the best guess at the citation form.
    """
    in_order = [a < b for variants in words for a, b in pairwise(variants)]
    return sum(in_order) >= 0.9 * len(in_order)  # "Nice" and "nice" are sorted apart


def _fullest_first(entries: dict[str, Probabilities]) -> dict[str, Probabilities]:
    """Of equally long forms, the one with commoner phones wins: "a" is [ə] before it is [ej].

    A form with more vowels than the spelling has is the word spelt out, and comes last.
    """
    counts = Counter(phone for variants in entries.values() for x in variants for phone in x)
    vowels = {phone for phone in counts if manner(phone) == "vowel"}

    def ranked(word: str, variants: Probabilities) -> Probabilities:
        syllables = len(re.findall("[aeiouy]+", word)) if word.isascii() else math.inf

        def rank(phones: Pronunciation) -> tuple[bool, int, int]:
            is_spelt = sum(phone in vowels for phone in phones) > syllables
            return is_spelt, -len(phones), -sum(counts[phone] for phone in phones)

        return {phones: variants[phones] for phones in sorted(variants, key=rank)}

    return {word: ranked(word, x) if len(x) > 1 else x for word, x in entries.items()}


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
    for at, (_, word, rest) in enumerate(lines[:4]):
        long = {field for field in rest if re.fullmatch(r"\W*[^\W\d_]{5,}\W*", field)}
        if len(rest) == 1 and word.lower() == "word" and _PHONES_HEADING.fullmatch(rest[0]):
            continue
        if rest and not long - {field for _, _, later in lines[at + 1 :] for field in later}:
            return lines[at:] if at < 2 or any(rest for _, _, rest in lines[:at]) else lines
    return lines
