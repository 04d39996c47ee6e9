"""What it takes to compare a TextGrid's phones, in any notation, with its words' pronunciations."""

from collections.abc import Iterable
from functools import cache, lru_cache

from aligncli.errors import InputError, SetupError
from aligncli.text.ipa.arpabet import nearest_arpabet
from aligncli.text.languages import ENGLISH
from aligncli.text.lexicon import Lexicon
from aligncli.text.word import Word


def look_up(text: str, language: str | None) -> list[Word]:
    """With the built-in pronunciations, and no model. Empty if the text cannot be read so."""
    try:
        return _lexicon(language or ENGLISH).words(text)
    except (InputError, SetupError):
        return []


def broad(labels: Iterable[str]) -> list[str]:
    """The nearest ARPAbet phones, without stress. A label that has none stays as it is."""
    return [phone for label in labels for phone in _broad(label)]


@cache
def _lexicon(language: str) -> Lexicon:
    return Lexicon("ipa", language=language)


@lru_cache(maxsize=4096)
def _broad(label: str) -> list[str]:
    return [phone.rstrip("012") for phone in nearest_arpabet(label)] or [label]
