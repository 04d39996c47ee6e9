"""Works out how words such as "$43" were said, where a TextGrid gives only their phones."""

from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate

from aligncli.alignment import NOISE, AlignedWord, Alignment
from aligncli.text import Word
from aligncli.text.comparing import broad, look_up

# The share of phones that must agree. Notations and accents lose some; other words lose most.
_LEAST_AGREEMENT = 0.7


def with_readings(alignment: Alignment, language: str | None) -> Alignment:
    """Gives each word that lacks a `spoken` form the reading that its phones match, if any does."""
    words = list(alignment.words)
    if any(map(_lacks_reading, words)):
        starts = accumulate((len(word.word) + 1 for word in words), initial=0)
        by_span = {x.span: x for x in look_up(" ".join(word.word for word in words), language)}
        for at, (word, start) in enumerate(zip(words, starts, strict=False)):
            if _lacks_reading(word) and (entry := by_span.get((start, start + len(word.word)))):
                words[at] = replace(word, spoken=_reading(word, entry))
    return replace(alignment, words=tuple(words))


def _lacks_reading(word: AlignedWord) -> bool:
    return (
        word.spoken is None
        and word.index is not None
        and any(phone.label != NOISE for phone in word.phones)
    )


def _reading(word: AlignedWord, entry: Word) -> str | None:
    if all(spoken == entry.spelling for spoken in entry.spoken):
        return None
    heard = broad(phone.label for phone in word.phones)
    agreements = [SequenceMatcher(None, broad(x), heard).ratio() for x in entry.pronunciations]
    best = max(agreements)
    return entry.spoken[agreements.index(best)] if best >= _LEAST_AGREEMENT else None
