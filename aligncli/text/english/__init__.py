"""The English front end. A word has *readings*, and each reading has pronunciations."""

from collections.abc import Mapping, Sequence

from aligncli.text.english import cmudict, readings, sounds
from aligncli.text.english.abbreviations import keeps_period
from aligncli.text.front_end import FrontEnd, Pronounced, Usage, spelling_of, within_limit
from aligncli.text.splitting import split_words
from aligncli.text.word import Reading, Span, key_of


class English(FrontEnd):
    """Its phones are ARPAbet, or whatever the user's dictionary writes."""

    def find(self, text: str) -> tuple[list[Span], Sequence[Usage]]:
        spans = within_limit(split_words(text, self.entries, _keeps_mark, word_ends=()))
        return spans, readings.usages([text[start:end] for start, end in spans], text)

    def pronounce(self, usages: Sequence[Usage]) -> Mapping[Usage, Pronounced]:
        plain = {
            usage: Pronounced([Reading("", variants)])
            for usage in usages
            if readings.is_ordinary(usage)
            and (variants := cmudict.look_up(key_of(spelling_of(usage))))
        }
        others = [usage for usage in usages if usage not in plain]
        return plain | sounds.pronounce(others, self.entries) if others else plain


def _keeps_mark(key: str) -> bool:
    return keeps_period(key) if key.endswith(".") else readings.keeps_apostrophe(key)
