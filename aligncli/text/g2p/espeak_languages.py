"""The front end for the languages that eSpeak NG reads."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from aligncli.text.front_end import Entries
from aligncli.text.g2p import abjad, espeak
from aligncli.text.g2p.base import G2P
from aligncli.text.g2p.espeak_ipa import MEANINGS, is_foreign, read_aloud, to_phones
from aligncli.text.g2p.letter_values import read_letters
from aligncli.text.ipa.segments import is_vowel
from aligncli.text.word import Pronunciation, key_of

LATIN = regex.compile(r"\p{Latin}")


class Espeak(G2P):
    """Words go to eSpeak one at a time, because in a sentence it joins some of them."""

    PART = regex.compile(r"[\p{L}\p{M}'ʼ\u200c\u200d]+(?:-[\p{L}\p{M}']+)*")  # as in "peut-être"

    def __init__(self, entries: Entries, code: str, script: str, voice: str = "") -> None:
        super().__init__(entries, code, script)
        self.voice = voice or code
        self.meanings = MEANINGS.get(self.voice.partition("-")[0], {})

    def native(self, word: str) -> Sequence[Pronunciation]:
        output = espeak.phonemes(_composed(word), self.voice)
        phones = to_phones(output, self.voice)
        if is_foreign(output):  # an English word, or the English names of odd letters
            return [phones, *read_letters(word)[:1]] if word.isascii() else []
        if len(word) == 1:  # alone, it gets its name, but French "y" and Russian "в" are words
            sound = tuple(phone for phone in phones if not is_vowel(phone))
            is_consonant = len(phones) == 2 and sound != ("j",) and word.lower() != word.upper()
            return [*[sound] * is_consonant, self.before_a_word(key_of(word)), phones]
        is_spelt_out = " " in output.strip() and len(phones) > 3 * len(word)
        return [] if is_spelt_out else [phones]

    def before_a_word(self, word: str, following: str = "2") -> Pronunciation:
        """A word's phones within a phrase. A digit is the one word that every voice can read."""
        both, last = (
            espeak.phonemes(text, self.voice).replace("_", " ").split()
            for text in (f"{word} {following}", following)
        )
        return to_phones(" ".join(both[: -len(last)]), self.voice)

    def foreign(self, word: str) -> Sequence[Pronunciation]:
        return english_or_letters(word)

    def symbols(self, written: str) -> Sequence[Pronunciation]:
        return [read_aloud(written, self.voice)]


class Spanish(Espeak):
    """Within a phrase, a word's first [b], [d] or [ɡ] is usually weakened."""

    def native(self, word: str) -> Sequence[Pronunciation]:
        weak, variants = {"b": "β", "d": "ð", "ɡ": "ɣ"}, super().native(word)
        return [*variants, *((weak[x[0]], *x[1:]) for x in variants if x and x[0] in weak)]


class Korean(Espeak):
    """A stop before a nasal is a nasal, which eSpeak does not know: 합니다 is [hamnida]."""

    def native(self, word: str) -> Sequence[Pronunciation]:
        nasal = {"p": "m", "b": "m", "t": "n", "t͈": "n", "d": "n", "k": "ŋ", "ɡ": "ŋ"}
        return [
            tuple(nasal.get(x, x) if after in ("m", "n") else x for x, after in pairwise([*xs, ""]))
            for xs in super().native(word)
        ]


class Hebrew(Espeak):
    """eSpeak leaves the unwritten vowels out of any word that its dictionary lacks."""

    def native(self, word: str) -> Sequence[Pronunciation]:
        return [found for phones in super().native(word) for found in abjad.with_vowels(phones)]


def _composed(word: str) -> str:
    """Unicode's normal forms part a nukta from its letter, but eSpeak's Assamese needs them one."""
    return (
        word.replace("য\u09bc", "\u09df").replace("ড\u09bc", "\u09dc").replace("ঢ\u09bc", "\u09dd")
    )


def english_or_letters(word: str) -> Sequence[Pronunciation]:
    """Amid another script, a word in Latin letters is most often read as English."""
    if not (word.isascii() and LATIN.search(word)):
        return read_letters(word)
    return [read_aloud(word, "en-US"), *read_letters(word)[:1]]
