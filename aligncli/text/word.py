"""A transcript's word, ready to align."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice, product
from typing import NamedTuple

Pronunciation = tuple[str, ...]
Span = tuple[int, int]

MAX_PRONUNCIATIONS = 64

# Apostrophes and hyphens come in many shapes, and soft hyphens and direction marks in none.
_PLAIN = str.maketrans("’‘´`′‐‑", "'''''--", "\xad\u200e\u200f\u2060\ufeff")
_NO_MODIFIER = re.compile("[^ʰ-ˤ]+")  # in phonetic spelling, tʰ is not th


@dataclass(frozen=True, slots=True)
class Word:
    spelling: str  # the user's own, less surrounding punctuation
    span: Span  # its characters in the text, or its items in the tokens
    pronunciations: tuple[Pronunciation, ...]  # citation form first; none: it aligns as noise
    guessed: bool = False  # in no dictionary; with no pronunciations, it is unpronounceable
    readings: int = 1  # so many of the first are citation forms: "St." is saint or street
    spoken: tuple[str, ...] = ()  # what each pronunciation says: "saint", or else the spelling
    ends_phrase: bool = False  # punctuation or a line break follows it, or nothing does


class Reading(NamedTuple):
    """One way to read a written word aloud."""

    spoken: str  # in words, such as "forty three"; empty if that is the spelling itself
    variants: Sequence[Pronunciation]  # citation form first


def plain(spelling: str) -> str:
    """One form for the ways of typing the same word."""
    if spelling.isascii():
        return spelling.replace("`", "'")
    return _NO_MODIFIER.sub(
        lambda x: unicodedata.normalize("NFKC", x[0]), spelling.translate(_PLAIN)
    )


def key_of(spelling: str) -> str:
    """What a dictionary knows the word by."""
    return plain(spelling).replace("İ", "i").lower()


def join(parts: Sequence[Sequence[Pronunciation]], most: int = 16) -> list[Pronunciation]:
    """Pronunciations of parts said in a row, citation form first. None, if a part has none."""
    return [tuple(chain(*choice)) for choice in islice(product(*parts), most)]
