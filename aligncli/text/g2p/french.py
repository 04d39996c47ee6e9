"""French, by eSpeak NG, with the variants that connected speech has."""

from collections.abc import Sequence

import regex

from aligncli.text.front_end import InContext, Usage
from aligncli.text.g2p.base import MAX_VARIANTS
from aligncli.text.g2p.espeak_languages import Espeak
from aligncli.text.ipa import manner
from aligncli.text.word import Pronunciation, Reading, Span, plain

VOWEL = "vowel"  # the context in which there may be liaison
_BEFORE_A_VOWEL = regex.compile(r"[ \xa0\n]+(?i:[aeiouyhàâéèêîïôœû])")
_ELIDED = regex.compile(r"(?:[cdjlmnst]|\p{L}*qu)'")


class French(Espeak):
    def keeps_mark(self, key: str) -> bool:
        """Some corpora put a space after an elided word: "l' eau"."""
        return bool(_ELIDED.fullmatch(key)) or super().keeps_mark(key)

    def find(self, text: str) -> tuple[list[Span], Sequence[Usage]]:
        spans, usages = super().find(text)
        return spans, [
            InContext(x, after=VOWEL)
            if isinstance(x, str) and _BEFORE_A_VOWEL.match(text, end)
            else x
            for (_, end), x in zip(spans, usages, strict=True)
        ]

    def native(self, word: str) -> Sequence[Pronunciation]:
        if _ELIDED.fullmatch(word.lower()):
            return [phones[:-1] for phones in super().native(f"{word}a")]
        variants = [*super().native(word), self.before_a_word(word, "bien")]  # "plus", "dix"
        return list(dict.fromkeys(variants))

    def read(self, usage: InContext) -> list[Reading]:
        return [self._with_variants(reading, usage) for reading in super().read(usage)]

    def _with_variants(self, reading: Reading, usage: InContext) -> Reading:
        variants = list(reading.variants)
        if variants and usage.after == VOWEL:
            last_word = plain(reading.spoken or usage.spelling).split()[-1]
            variants += self._with_liaison(variants[0], last_word)
        variants += [short for phones in variants for short in _reduced(phones)]
        return Reading(reading.spoken, list(dict.fromkeys(variants))[:MAX_VARIANTS])

    def _with_liaison(self, phones: Pronunciation, last_word: str) -> list[Pronunciation]:
        """`phones` end with those of `last_word`, whose own end may change before a vowel."""
        if not self.PART.fullmatch(last_word) or not (alone := self.say(last_word)):
            return []
        stem, end = phones[: -len(alone[0])], phones[-len(alone[0]) :]
        return [stem + self.before_a_word(last_word, "ami")] if end == alone[0] else []


def _reduced(phones: Pronunciation) -> list[Pronunciation]:
    """Speakers drop most schwas ("petit"), and a final liquid after a consonant ("quatre")."""
    found = [tuple(phone for phone in phones if phone != "ə")]
    if len(phones) > 2 and phones[-1] in ("ʁ", "l") and manner(phones[-2]) in ("stop", "fricative"):
        found += [phones[:-1], (*phones, "ə")]
    return [phones for phones in found if phones]
