"""The front end of a model whose phones are letters, in any script."""

import unicodedata
from collections.abc import Mapping, Sequence

import regex

from aligncli.text.front_end import Entries, FrontEnd, Pronounced, Usage, spelling_of
from aligncli.text.phones import PhoneSet
from aligncli.text.word import Pronunciation, Reading, key_of

# Accents stay on their letter, but a vowel sign is a sound of its own.
_GRAPHEME = regex.compile(
    r"[\p{L}[\p{M}&&\p{Alphabetic}]][[\p{M}--\p{Alphabetic}][ʰ-ʷːˑˠˤ]]*", regex.VERSION1
)
_SOUNDLESS = regex.compile(  # or only a shade of a sound, as are the dots in Hebrew consonants
    r"[\p{ccc=Virama}\p{InSC=Tone_Mark}\p{Variation_Selector}\N{ARABIC SUKUN}\N{ARABIC TATWEEL}"
    r"\N{HANGUL CHOSEONG IEUNG}\u05bc\u05c1\u05c2ˈˌ]"
)
_WRITTEN_EARLY = regex.compile(r"(\p{Logical_Order_Exception})(\p{L})")
_SAME_LETTER = str.maketrans(
    {"ς": "σ", "ך": "כ", "ם": "מ", "ן": "נ", "ף": "פ", "ץ": "צ"}
    | {chr(katakana): chr(katakana - 0x60) for katakana in range(ord("ァ"), ord("ヶ") + 1)}
)


class Letters(FrontEnd):
    def __init__(self, entries: Entries, phone_set: PhoneSet) -> None:
        super().__init__(entries)
        self.phone_set = phone_set

    def pronounce(self, usages: Sequence[Usage]) -> Mapping[Usage, Pronounced]:
        return {usage: self._spell(key_of(spelling_of(usage))) for usage in usages}

    def _spell(self, key: str) -> Pronounced:
        """Letters that the model lacks are skipped, unless they are half of the word."""
        letters = graphemes(key)
        usable = tuple(letter for letter in letters if self.phone_set.fit([letter]))
        readings = [Reading("", [usable])] if len(usable) > len(letters) / 2 else []
        return Pronounced(readings, guessed=usable != letters)


def graphemes(key: str) -> Pronunciation:
    """Empty for a number, whose spelling does not show its sound. Hangul is taken apart."""
    if key[:1].isdigit():
        return ()
    letters = _SOUNDLESS.sub("", unicodedata.normalize("NFD", key.translate(_SAME_LETTER)))
    found = _GRAPHEME.findall(in_spoken_order(letters))
    return tuple(unicodedata.normalize("NFC", grapheme) for grapheme in found)


def in_spoken_order(letters: str) -> str:
    """Thai and Lao write some vowels before the consonant that they follow."""
    return _WRITTEN_EARLY.sub(r"\2\1", letters)
