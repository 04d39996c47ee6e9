"""Thai, by thaiphon and its lexicon."""

import re
from collections.abc import Sequence

import thaiphon
from thaiphon.errors import ThaiphonError

from aligncli.text.front_end import InContext, Usage, spelling_of
from aligncli.text.g2p.base import G2P
from aligncli.text.g2p.espeak_languages import english_or_letters
from aligncli.text.ipa.segments import split_syllable
from aligncli.text.word import Pronunciation, Reading, Span

_REPEAT = "ๆ"  # stands for the word before it


class Thai(G2P):
    def find(self, text: str) -> tuple[list[Span], Sequence[Usage]]:
        spans, usages = super().find(text)
        return spans, [
            InContext(_REPEAT, before=spelling_of(usages[at - 1])) if x == _REPEAT and at else x
            for at, x in enumerate(usages)
        ]

    def read(self, usage: InContext) -> list[Reading]:
        if usage.spelling == _REPEAT:
            return [Reading(usage.before, self.say(usage.before))]
        return super().read(usage)

    def native(self, word: str) -> Sequence[Pronunciation]:
        word = word.replace("\u0e4d\u0e32", "\u0e33")  # NFKC takes the vowel "am" apart
        try:
            ipa = thaiphon.transcribe(word, scheme="ipa")
        except ThaiphonError:  # a misspelling, such as a tone mark with no letter
            return ()
        return [tuple(phone for x in re.split("[./ ]", ipa) for phone in split_syllable(x))]

    def foreign(self, word: str) -> Sequence[Pronunciation]:
        return english_or_letters(word)
