"""The interface of a text front end, and the simplest one: a dictionary."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from aligncli.errors import InputError
from aligncli.text.splitting import split_words
from aligncli.text.word import Pronunciation, Reading, Span, join, key_of

Entries = Mapping[str, Sequence[Pronunciation]]  # the user's dictionary, by `key_of` each word

MAX_WORDS = 500_000  # 24 hours of fast speech is about 350,000
NUMERAL = "0"  # the context of a word beside a number


class InContext(NamedTuple):
    """A word, with whatever about its neighbours changes how it is read."""

    spelling: str
    before: str = ""
    after: str = ""
    reading: str = ""  # a fuller spelling that its sentence decides: kana, or Arabic with vowels


Usage = str | InContext  # equal usages are pronounced alike, so each is pronounced only once


class Pronounced(NamedTuple):
    readings: Sequence[Reading]  # the likeliest first; none, if it cannot be pronounced
    guessed: bool = False


class FrontEnd(ABC):
    """Finds the words of a text, and pronounces those that are not in the user's dictionary."""

    def __init__(self, entries: Entries) -> None:
        self.entries = entries
        # The true IPA for symbols that its library uses otherwise, and so may a user's tokens.
        self.meanings: Mapping[str, str] = {}

    def find(self, text: str) -> tuple[list[Span], Sequence[Usage]]:
        spans = within_limit(split_words(text, self.entries))
        return spans, [text[start:end] for start, end in spans]

    @abstractmethod
    def pronounce(self, usages: Sequence[Usage]) -> Mapping[Usage, Pronounced]: ...


class DictionaryOnly(FrontEnd):
    def pronounce(self, usages: Sequence[Usage]) -> Mapping[Usage, Pronounced]:
        return {
            usage: Pronounced([Reading("", from_parts(key_of(spelling_of(usage)), self.entries))])
            for usage in usages
        }


def from_parts(key: str, entries: Entries) -> list[Pronunciation]:
    """A compound, from its parts' entries. A clitic such as l' or 's keeps its apostrophe."""
    parts: list[Sequence[Pronunciation]] = []
    for part in filter(None, key.replace("_", "-").split("-")):
        head, mark, tail = part.partition("'")
        splits = [part], [head + mark, tail], [head, mark + tail], [head, tail]
        known = next((split for split in splits if all(x in entries for x in split)), [""])
        parts += [entries.get(piece, ()) for piece in known]
    return join(parts)


def spelling_of(usage: Usage) -> str:
    return usage if isinstance(usage, str) else usage.spelling


def within_limit(spans: Iterable[Span]) -> list[Span]:
    if len(found := list(islice(spans, MAX_WORDS + 1))) > MAX_WORDS:
        raise too_long(MAX_WORDS, "words")
    return found


def too_long(limit: int, what: str) -> InputError:
    return InputError(f"the transcript is longer than the limit of {limit:,} {what}")
