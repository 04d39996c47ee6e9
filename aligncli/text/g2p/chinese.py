"""Mandarin by pypinyin and Dragon Mapper, and Cantonese by ToJyutping."""

import re
from collections.abc import Sequence
from functools import cache

from aligncli.text.g2p.base import G2P, MAX_VARIANTS
from aligncli.text.g2p.espeak_languages import english_or_letters
from aligncli.text.ipa.segments import is_vowel, split_syllable
from aligncli.text.word import Pronunciation, join

# A character on its own may have any of its first readings. Later ones are mostly archaic.
READINGS_OF_A_CHARACTER = 3


class Mandarin(G2P):
    def native(self, word: str) -> Sequence[Pronunciation]:
        from pypinyin import Style, pinyin

        syllables = pinyin(
            word,
            Style.TONE3,
            heteronym=len(word) == 1,
            errors="ignore",
            neutral_tone_with_five=True,
            v_to_u=True,
        )
        options = [list(map(_mandarin, x[:READINGS_OF_A_CHARACTER])) for x in syllables]
        return join(options, MAX_VARIANTS)

    def foreign(self, word: str) -> Sequence[Pronunciation]:
        return english_or_letters(word)


class Cantonese(G2P):
    def native(self, word: str) -> Sequence[Pronunciation]:
        import ToJyutping

        if len(word) == 1:
            options = [ToJyutping.get_ipa_candidates(word)[0][1][:READINGS_OF_A_CHARACTER]]
        else:
            options = [[ipa] if ipa else [] for _, ipa in ToJyutping.get_ipa_list(word)]
        return join([list(map(_syllables, each)) for each in options], MAX_VARIANTS)

    def foreign(self, word: str) -> Sequence[Pronunciation]:
        return english_or_letters(word)


@cache
def _mandarin(pinyin: str) -> Pronunciation:
    from dragonmapper.transcriptions import pinyin_syllable_to_ipa

    try:
        return _syllables(pinyin_syllable_to_ipa(pinyin))
    except ValueError:  # an interjection such as "ng" or "hm"
        return split_syllable(pinyin[:-1].replace("ng", "ŋ"))


@cache
def _syllables(ipa: str) -> Pronunciation:
    """A syllable's vowels are one phone, which bears the tone."""
    phones: list[str] = []
    for syllable in re.split("[. ]", ipa):
        start = len(phones)
        for phone in split_syllable(syllable):
            if len(phones) > start and is_vowel(phone) and is_vowel(phones[-1]):
                nucleus = phones[-1].rstrip("˥˦˧˨˩")
                phones[-1] = nucleus + phone + phones[-1][len(nucleus) :]
            else:
                phones.append(phone)
    return tuple(phones)
