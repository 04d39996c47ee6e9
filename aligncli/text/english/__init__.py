"""The English front end. A word has *readings*, and each reading has pronunciations."""

from collections.abc import Mapping, Sequence

import regex

from aligncli.text.english import cmudict, readings, sounds
from aligncli.text.english.abbreviations import keeps_period
from aligncli.text.english.weak_forms import WEAK_FORMS
from aligncli.text.front_end import FrontEnd, Pronounced, Usage, spelling_of, within_limit
from aligncli.text.splitting import TAG, split_words
from aligncli.text.word import Pronunciation, Reading, Span, key_of

SAMPLE_CHARACTERS = 10_000
FOREIGN_SHARE = 0.4  # of the letters; CMUdict has many short foreign words, and English has names


class English(FrontEnd):
    """Its phones are ARPAbet, or whatever the user's dictionary writes."""

    def __init__(self, entries: Mapping[str, Sequence[Pronunciation]], weak_forms: bool) -> None:
        super().__init__(entries)
        self.weak_forms = WEAK_FORMS if weak_forms else {}

    def find(self, text: str) -> tuple[list[Span], Sequence[Usage]]:
        spans = within_limit(split_words(text, self.entries, _keeps_mark, word_ends=()))
        return spans, readings.usages([text[start:end] for start, end in spans], text)

    def pronounce(self, usages: Sequence[Usage]) -> Mapping[Usage, Pronounced]:
        plain = {
            usage: Pronounced([Reading("", (*variants, *self.weak_forms.get(key, ())))])
            for usage in usages
            if readings.is_ordinary(usage)
            and (variants := cmudict.look_up(key := key_of(spelling_of(usage))))
        }
        others = [usage for usage in usages if usage not in plain]
        return plain | sounds.pronounce(others, self.entries) if others else plain


def looks_foreign(text: str) -> bool:
    """Whether a transcript seems to be in another language, from how much of it CMUdict lacks."""
    words = regex.findall(r"[\p{L}\p{M}']+", key_of(TAG.sub(" ", text[:SAMPLE_CHARACTERS])))
    unknown = sum(len(word) for word in words if not cmudict.look_up(word.strip("'")))
    return unknown > FOREIGN_SHARE * sum(map(len, words))


def _keeps_mark(key: str) -> bool:
    return keeps_period(key) if key.endswith(".") else readings.keeps_apostrophe(key)
