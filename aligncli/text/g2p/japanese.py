"""Japanese: Janome finds the words and their kana, which eSpeak NG reads."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import cast

from janome.tokenizer import Token, Tokenizer

from aligncli.text.front_end import InContext, Usage
from aligncli.text.g2p import espeak
from aligncli.text.g2p.base import G2P, encodable, with_readings
from aligncli.text.g2p.espeak_ipa import is_foreign, to_phones
from aligncli.text.g2p.espeak_languages import english_or_letters
from aligncli.text.word import Pronunciation, Reading, Span

_KANA = re.compile("[ぁ-ゖァ-ヺー]+")


class Japanese(G2P):
    def find(self, text: str) -> tuple[list[Span], Sequence[Usage]]:
        kana = dict(_words(text))
        spans, usages = self.find_between(text, {end for _, end in kana})
        return spans, with_readings(text, spans, usages, kana)

    def read(self, usage: InContext) -> list[Reading]:
        """The reading in its sentence comes first, and then the one that it has alone."""
        if not usage.reading:
            return super().read(usage)
        return [Reading("", [_read_kana(usage.reading), *self.say(usage.spelling)])]

    def native(self, word: str) -> Sequence[Pronunciation]:
        parts = [kana for _, kana in _words(word)]
        return [_read_kana("".join(parts))] if all(parts) else []

    def foreign(self, word: str) -> Sequence[Pronunciation]:
        """An unknown kanji has no reading: uroman would give it a Chinese one."""
        return english_or_letters(word) if word.isascii() else ()


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer()


def _words(text: str) -> Iterator[tuple[Span, str]]:
    """Each word's reading in kana, or "". A final ッ joins the word whose start it doubles."""
    start, end, kana = 0, 0, ""
    for token in cast(Iterator[Token], _tokenizer().tokenize(encodable(text))):
        if (at := text.find(token.surface, end, end + len(token.surface) + 1000)) < 0:
            continue
        found = next((x for x in (token.phonetic, token.surface) if _KANA.fullmatch(x)), "")
        if not (kana.endswith("ッ") and found and at == end):
            if end:
                yield (start, end), kana
            start, kana = at, ""
        end, kana = at + len(token.surface), kana + found
    if end:
        yield (start, end), kana


def _read_kana(kana: str) -> Pronunciation:
    """eSpeak writes the first half of a doubled "p" as "h", and some ン as a nasal "u"."""
    output = espeak.phonemes(kana, "ja").replace("ˈ", "").replace("ˌ", "")
    output = output.replace("h_p", "p_p").replace("ũ", "ɴ").replace("u\u0303", "ɴ")
    return () if is_foreign(output) else to_phones(output, "ja")
