"""Ways of writing numbers that every language's front end meets."""

import re
import unicodedata
from itertools import pairwise

MAX_DIGITS = 15  # nobody reads a longer number as one
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}


def ascii_digits(text: str) -> str:
    """With 0 to 9 for the digits of any script."""
    return re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), text)


def roman_value(numeral: str) -> int:
    values = [_ROMAN_VALUES[letter] for letter in numeral]
    return sum(-x if x < following else x for x, following in pairwise([*values, 0]))


def split_superscript(spelling: str) -> tuple[str, str]:
    """`note¹²` is `note` and `12`. A raised number is a footnote's mark, a power or a tone."""
    base = spelling.rstrip(SUPERSCRIPTS) or spelling
    return base, unicodedata.normalize("NFKC", spelling[len(base) :])
