"""The front end for the languages that eSpeak NG reads."""

from collections.abc import Sequence

import regex

from aligncli.text.front_end import Entries, InContext, Usage
from aligncli.text.g2p import abjad, espeak
from aligncli.text.g2p.base import G2P
from aligncli.text.g2p.letter_values import read_letters
from aligncli.text.ipa.segments import is_vowel
from aligncli.text.word import Pronunciation, Reading, Span, key_of

LATIN = regex.compile(r"\p{Latin}")


class Espeak(G2P):
    """Words go to eSpeak one at a time, because in a sentence it joins some of them."""

    PART = regex.compile(r"[\p{L}\p{M}'ʼ\u200c\u200d]+(?:-[\p{L}\p{M}']+)*")  # as in "peut-être"

    def __init__(self, entries: Entries, code: str, script: str, voice: str = "") -> None:
        super().__init__(entries, code, script)
        self.voice = voice or code
        self.meanings = espeak.MEANINGS.get(self.voice.partition("-")[0], {})

    def native(self, word: str) -> Sequence[Pronunciation]:
        output = espeak.phonemes(_composed(word), self.voice)
        phones = espeak.to_phones(output, self.voice)
        if espeak.is_foreign(output):  # an English word, or the English names of odd letters
            return [phones, *read_letters(word)[:1]] if word.isascii() else []
        if len(word) == 1:  # alone, it gets its name, but French "y" and Russian "в" are words
            sound = tuple(phone for phone in phones if not is_vowel(phone))
            is_consonant = len(phones) == 2 and sound != ("j",) and word.lower() != word.upper()
            return [*[sound] * is_consonant, self._before_a_word(key_of(word)), phones]
        is_spelt_out = " " in output.strip() and len(phones) > 3 * len(word)
        return [] if is_spelt_out else [phones]

    def _before_a_word(self, letter: str) -> Pronunciation:
        """A digit is the one word that every voice can read."""
        both, digit = (espeak.phonemes(text, self.voice) for text in (f"{letter} 2", "2"))
        count = len(digit.replace("_", " ").split())
        return espeak.to_phones(" ".join(both.replace("_", " ").split()[:-count]), self.voice)

    def foreign(self, word: str) -> Sequence[Pronunciation]:
        return english_or_letters(word)

    def symbols(self, written: str) -> Sequence[Pronunciation]:
        return [espeak.to_phones(espeak.phonemes(written, self.voice), self.voice)]


class French(Espeak):
    """Before a vowel, a word may end in its liaison consonant."""

    _VOWEL = regex.compile(r" (?i:[aeiouyhàâéèêîïôœû])")

    def find(self, text: str) -> tuple[list[Span], Sequence[Usage]]:
        spans, usages = super().find(text)
        return spans, [
            InContext(usage, after="vowel")
            if isinstance(usage, str) and self._VOWEL.match(text, end)
            else usage
            for (_, end), usage in zip(spans, usages, strict=True)
        ]

    def read(self, usage: InContext) -> list[Reading]:
        return [self._with_variants(reading, usage) for reading in super().read(usage)]

    def _with_variants(self, reading: Reading, usage: InContext) -> Reading:
        variants = list(reading.variants)
        if variants and usage.after == "vowel":
            last_word = (reading.spoken or usage.spelling).split()[-1]
            alone, linked = (
                espeak.to_phones(espeak.phonemes(text, self.voice).split(" ")[0], self.voice)
                for text in (last_word, f"{last_word} ami")
            )
            if len(linked) == len(alone) + 1:
                variants.append((*variants[0], linked[-1]))
        # Speakers drop most schwas: "petit" is [pti].
        variants += [tuple(x for x in phones if x != "ə") for phones in variants if "ə" in phones]
        return Reading(reading.spoken, variants)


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
    return [espeak.to_phones(espeak.phonemes(word, "en-US"), "en-US"), *read_letters(word)[:1]]
