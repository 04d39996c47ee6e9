"""Where a transcript's clauses, sentences and lines end, and which word owns which punctuation."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

from aligncli.alignment import NOISE, AlignedWord
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance

SENTENCE_END = re.compile(r"[.!?…؟۔।॥։።][\"'”’»)\]]*\s|[。！？]")
_CLAUSE_END = re.compile(r"[,;:()—–،؛，、；：]|\s-+\s|--")
_ABBREVIATION = re.compile(r"(?:\w\.)*[^\W\dI]|Mrs?|Ms|Dr|St|Prof|Mt|Jr|Sr|vs")
_OPENS_NEXT_WORD = re.compile(r"\s\S*\Z|[「『（“‘《〈]{1,9}\Z")
_OPENING_MARK = re.compile(r"\s[«‹¿¡]\s+\Z")  # French sets a space after it


class Break(IntEnum):
    """What ends after a word, by its punctuation."""

    NONE = 0
    CLAUSE = 1
    SENTENCE = 2


class Extent(NamedTuple):
    """A word with the punctuation around it, which is `text[first:last]`, and what follows it."""

    first: int
    last: int
    break_after: Break
    ends_line: bool
    ends_paragraph: bool


class WrittenWord(NamedTuple):
    speaker: str
    word: AlignedWord
    span: tuple[int, int]  # in characters, even where the transcript is a list of tokens
    extent: Extent


def written_words(
    aligned: AlignedRecording, utterance: AlignedUtterance
) -> tuple[str, list[WrittenWord]]:
    """An utterance's text, and the words of it: not the untranscribed sounds."""
    words = [(name, word, word.span) for name, word in aligned.speakers(utterance) if word.span]
    if not isinstance(text := utterance.utterance.text, str):
        edges, text = [0, *accumulate(map(len, text))], "".join(text)
        words = [(name, word, (edges[first], edges[last])) for name, word, (first, last) in words]
    found = extents(text, [span for *_, span in words])
    return text, [WrittenWord(*word, extent) for word, extent in zip(words, found, strict=True)]


def extents(text: str, spans: Sequence[tuple[int, int]]) -> list[Extent]:
    """One for each word's span. Together they cover the text, so most start with a space."""
    found, first = [], 0
    for (start, end), (following, _) in pairwise(spans):
        gap = text[end:following]
        cut = re.search(r"[\r\n]", gap) or _OPENING_MARK.search(gap) or _OPENS_NEXT_WORD.search(gap)
        last = end + cut.start() if cut else max(following, end)
        abbreviated = gap.startswith(".") and _ABBREVIATION.fullmatch(text, start, end)
        if SENTENCE_END.search(gap) and not abbreviated and not _runs_on(gap, text[following]):
            break_after = Break.SENTENCE
        else:
            break_after = Break.CLAUSE if gap != " " and _is_clause_end(gap) else Break.NONE
        lines = gap.count("\n") or gap.count("\r")
        found.append(Extent(first, last, break_after, lines > 0, lines > 1))
        first = last
    return [*found, Extent(first, len(text), Break.SENTENCE, True, True)] if spans else []


def _runs_on(gap: str, following: str) -> bool:
    """`“Why?” he said` is one sentence."""
    return following.islower() and "\n" not in gap and bool(re.search(r"[\"'”’»)…]|\.\.", gap))


def _is_clause_end(gap: str) -> bool:
    return bool(_CLAUSE_END.search(gap) or SENTENCE_END.search(gap) and gap != ". ")


def is_tag(word: AlignedWord) -> bool:
    """Such as `[laughs]`, which can land anywhere in a pause, and so never sets a line's times."""
    if word.phones:
        return word.phones[0].label == NOISE and not word.guessed
    return not word.doubtful  # an unspoken word is doubtful, and a tag without a sound is not
