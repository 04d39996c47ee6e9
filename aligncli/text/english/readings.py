"""What may have been said for a written word: sequences of plain words and letters' names."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from aligncli.text.english import cmudict
from aligncli.text.english.abbreviations import (
    ABBREVIATIONS,
    BEFORE_NUMBER,
    CURRENCIES,
    INITIALS,
    MONTHS,
    SYMBOLS,
    UNITS,
)
from aligncli.text.english.numbers import NUMBER, in_a_row, ordinal, read_number
from aligncli.text.front_end import NUMERAL, InContext, Usage
from aligncli.text.numerals import ascii_digits, roman_value, split_superscript
from aligncli.text.word import plain

MONTH = "month"  # a context, as are NUMERAL and the signs of currencies
_MONTH_NAMES = {*MONTHS, "sept", *(month[:3] for month in MONTHS)}
_LATIN = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th", "ð": "th", "ø": "o", "đ": "d", "ł": "l", "ı": "i"}
    | {"Æ": "Ae", "Œ": "Oe", "Þ": "Th", "Ø": "O", "Đ": "D", "Ł": "L", "ʼ": "'", "ʻ": "", "⁄": "/"}
    | {"–": "-", "−": "-", "\u200c": "", "\u200d": ""}
)
_PARTS = re.compile(
    rf"\d+(?:st|nd|rd|th|'?s)\b|{NUMBER}|k?m/[hs]\b|[A-Za-z]+(?:'[A-Za-z]*)*|[^-_'/:,·]"
)
_HUMPS = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z']+|[A-Z]")
_ROMAN = re.compile(r"(?=..|[VX])(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})")
_POWERS = {"2": ("square", "squared"), "3": ("cubic", "cubed")}  # before a unit, and after
_HUM = re.compile(r"h*m+(h+m+)?|(s)+h+|([aeiou])\3*h+")


def usages(spellings: list[str], text: str) -> Sequence[Usage]:
    """Each word, with whatever about its neighbours changes how it is read."""
    if text.isupper():  # capitals then mark no acronym, though they still write Roman numerals
        spellings = [x if x[0] in "IVXL" and _ROMAN.fullmatch(x) else x.lower() for x in spellings]
    if not re.search(r"\d", text):
        return spellings
    kinds = ["", *map(_kind, spellings), ""]
    return [
        InContext(spelling, before, after) if before or after else spelling
        for spelling, before, after in zip(spellings, kinds, kinds[2:], strict=False)
    ]


def _kind(spelling: str) -> str:
    if spelling[0] in CURRENCIES:
        return spelling[0]
    if spelling[0].isdigit() or spelling[-1].isdigit():
        return NUMERAL
    return MONTH if spelling.lower().rstrip(".") in _MONTH_NAMES else ""


def is_ordinary(usage: Usage) -> bool:
    """Most words can only be read as themselves, which is quicker to see than to work out."""
    if not (isinstance(usage, str) and usage.isalpha() and usage[1:].islower()):
        return False
    return usage.lower() not in ABBREVIATIONS


def keeps_apostrophe(key: str) -> bool:
    """Whether an apostrophe at the word's edge marks something left out, or a possessive."""
    if key.startswith("'"):
        return bool(re.fullmatch(r"'(\d\ds?|em|tis|twas|twere|twill|cause|til|bout|n)", key))
    return key.endswith(("s'", "in'")) or key in ("o'", "ol'", "an'", "'n'", "th'")


def read(usage: Usage, is_known: Callable[[str], bool]) -> list[str]:
    """No readings, if it is in another script."""
    spelling, before, after, _ = InContext(usage) if isinstance(usage, str) else usage
    base, raised = split_superscript(spelling)
    if raised:
        return _with_superscript(base, raised, read(InContext(base, before, after), is_known))
    mixed_fractions = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", "-", spelling)
    letters = unicodedata.normalize("NFD", plain(mixed_fractions)).translate(_LATIN)
    written = ascii_digits("".join(c for c in letters if not unicodedata.combining(c)))
    if "[" in written:  # [T]he, or abso[lutely]-
        forms = re.sub(r"[\[\]]|-$", "", written), re.sub(r"\[.*\]", "", written)
        return [reading for form in forms for reading in _read(form, "", "", is_known)]
    return _read(written, before, after, is_known)


def _with_superscript(base: str, raised: str, readings: list[str]) -> list[str]:
    """A footnote's mark is not said. After a number, a unit or a variable it may be a power."""
    letters = base.lstrip("0123456789.,").lower()
    if len(letters) > 2 or raised == "1":
        return readings
    adjective, participle = _POWERS.get(raised, ("", ""))
    endings = [participle] if participle else in_a_row(["to the"], ordinal(raised)[:1])
    powers = in_a_row(readings[:2], endings)
    if adjective and (units := _expansions(letters, NUMERAL, "")[:2]):
        amounts = read_number(base[: -len(letters)])[:2] or [""]
        powers = in_a_row(amounts, [adjective], units) + powers
    return powers + readings


def _read(written: str, before: str, after: str, is_known: Callable[[str], bool]) -> list[str]:
    key = written.lower()
    if key in SYMBOLS:
        return SYMBOLS[key]
    if re.search(r"[0-9]", key) and (numbers := read_number(key)):
        return _as_day(key, before, after) + numbers
    if re.fullmatch(r"[a-z]+-", key):
        return [key]
    expansions = _expansions(key.removesuffix("."), before, after)
    if INITIALS.fullmatch(key):
        return [_spelt(key), *expansions]
    if expansions:
        written, key = written.removesuffix("."), key.removesuffix(".")
        if not re.search("[aeiouy/]", key):
            return [*expansions, _spelt(key)]
    if is_known(key) or re.fullmatch(r"'?[a-z]+(?:'[a-z]*)*", key):
        return expansions + _read_word(written, is_known)
    parts = _PARTS.findall(written)
    if parts == [written]:
        return ["dot", "point"] if key == "." else expansions
    kinds = ["", *(NUMERAL if part[-1].isdigit() else "" for part in parts)]
    return expansions + in_a_row(
        *(
            _read_part(part, kind, "&" in key or NUMERAL in kinds, is_known)[:4]
            for part, kind in zip(parts, kinds, strict=False)
        )
    )


def _read_part(part: str, before: str, coded: bool, is_known: Callable[[str], bool]) -> list[str]:
    """In R&D or 4a, a letter is its name."""
    if coded and len(part) == 1 and part.isascii() and part.isalpha():
        return [_spelt(part.lower()), *_expansions(part.lower(), before, "")]
    return _read(part, before, "", is_known)


def _read_word(written: str, is_known: Callable[[str], bool]) -> list[str]:
    key = written.lower()
    numerals = _as_roman(written)
    if acronym := re.fullmatch(r"([A-Z]{2,6})(?:'?(s))?", written):
        spelt = [_spelt(acronym[1].lower()) + " +s" * bool(acronym[2])]
    else:
        spelt = [_spelt(key)] if len(key) <= 4 and key.isalpha() and not is_known(key) else []
    if is_known(key):
        return [key, *numerals, *spelt]
    if _HUM.fullmatch(key) and is_known(short := re.sub(r"(.)\1+", r"\1\1", key)):
        return [short]
    if not re.search("[aeiouy]", key) and "'" not in key:
        return [*numerals, *(spelt or [_spelt(key)]), *[key] * (len(key) > 3)]
    humps = _HUMPS.findall(written)
    if len(humps) > 1 and not acronym and all(is_known(hump.lower()) for hump in humps):
        return [*in_a_row(*(_read_word(hump, is_known) for hump in humps)), key]
    return [*numerals, *[key] * (not numerals), *spelt]


def _expansions(key: str, before: str, after: str) -> list[str]:
    found = list(ABBREVIATIONS.get(key, ()))
    if after == NUMERAL:
        found += BEFORE_NUMBER.get(key, ())
    if before == NUMERAL:
        for unit in UNITS.get(key, ()):
            countable = cmudict.look_up(unit + "s") and not unit.endswith(("illion", "thousand"))
            found += [f"{unit} +s", unit] if countable else [unit]
    if before in CURRENCIES and key in ("thousand", "million", "billion", "trillion"):
        found += [f"{key} {CURRENCIES[before][1]}", f"{key} {CURRENCIES[before][0]}"]
    return found


def _as_day(key: str, before: str, after: str) -> list[str]:
    day = re.fullmatch(r"([0-3]?\d)(?:st|nd|rd|th)?", key)
    if not day or MONTH not in (before, after):
        return []
    return in_a_row(["", "the"], ordinal(day[1]), ["", "of"] if after == MONTH else [""])


def _as_roman(written: str) -> list[str]:
    if not _ROMAN.fullmatch(written):
        return []
    value = str(roman_value(written))
    return [*read_number(value), *in_a_row(["the", ""], ordinal(value))]


def _spelt(key: str) -> str:
    return " ".join(f"{letter}." for letter in key if letter.isalpha())
