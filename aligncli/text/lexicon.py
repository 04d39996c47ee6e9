"""Turns a transcript into words with pronunciations."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import Literal

from aligncli.text import english, g2p
from aligncli.text.word import Pronunciation, Word

Spelling = Literal["english", "dictionary", "letters"]


class Lexicon:
    def __init__(
        self,
        spelling: Spelling,
        entries: Mapping[str, tuple[Pronunciation, ...]] | None = None,
        phones: Collection[str] | None = None,
    ) -> None:
        self.spelling, self.entries, self.phones = spelling, dict(entries or {}), phones
        self._cache: dict[str, tuple[tuple[Pronunciation, ...], bool]] = {}

    def words(self, text: str | Sequence[str]) -> list[Word]:
        if not isinstance(text, str):
            runs = groupby(range(len(text)), lambda at: any(map(str.isalpha, text[at])))
            spans = [(run[0], run[-1] + 1) for is_word, g in runs if is_word and (run := list(g))]
            return [Word(" ".join(text[a:b]), (a, b), (tuple(text[a:b]),)) for a, b in spans]
        found = list(re.finditer(r"\w+(?:['’-]\w+)*", text))
        for key in {m[0] for m in found} - self._cache.keys():
            self._cache[key] = self._pronounce(key.lower().replace("’", "'"))
        return [Word(m[0], m.span(), *self._cache[m[0]]) for m in found]

    def _pronounce(self, key: str) -> tuple[tuple[Pronunciation, ...], bool]:
        if key in self.entries:
            return self.entries[key], False
        if self.spelling == "letters":
            return (tuple(filter(str.isalnum, key)),), False
        if self.spelling == "english":
            if known := english.look_up(key):
                return known, False
            if letters := re.sub("[^a-z]", "", key):
                return (g2p.guess([letters])[letters],), True
        return (), True
