"""Where a transcript's clauses, sentences and lines end, and which word owns which punctuation."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

from aligncli.alignment import AlignedWord
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance

_SENTENCE_END = re.compile(r"[.!?…؟۔।॥։።][\"'”’»)\]]*\s|[。！？]")
_CLAUSE_END = re.compile(r"[,;:()—–،؛，、；：]|\s-+\s|--")
_ABBREVIATION = re.compile(r"(?:\w\.)*[^\W\dI]|Mrs?|Ms|Dr|St|Prof|Mt|Jr|Sr|vs")
_OPENS_NEXT_WORD = re.compile(r"\s\S*\Z|[「『（“‘《〈]{1,9}\Z")
_OPENING_MARK = re.compile(r"\s[«‹¿¡]\s+\Z")  # French sets a space after it
_NARROWEST_PAGE = 30  # columns: shorter lines of equal length are a list, or verse


class Boundary(IntEnum):
    NONE = 0
    CLAUSE = 1
    SENTENCE = 2


class Token(NamedTuple):
    """A word with the punctuation around it, which is `text[first:last]`, and what follows it."""

    first: int
    last: int
    boundary: Boundary
    ends_line: bool
    ends_paragraph: bool


class WrittenWord(NamedTuple):
    speaker: str
    word: AlignedWord
    span: tuple[int, int]  # in characters, even where the transcript is a list of tokens
    token: Token


def written_words(
    aligned: AlignedRecording, utterance: AlignedUtterance
) -> tuple[str, list[WrittenWord]]:
    """An utterance's text, and the words of it: not the untranscribed sounds."""
    words = [(name, word, word.span) for name, word in aligned.speakers(utterance) if word.span]
    if not isinstance(text := utterance.utterance.text, str):
        edges, text = [0, *accumulate(map(len, text))], "".join(text)
        words = [(name, word, (edges[first], edges[last])) for name, word, (first, last) in words]
    found = tokens(text, [span for *_, span in words])
    return text, [WrittenWord(*word, token) for word, token in zip(words, found, strict=True)]


def tokens(text: str, spans: Sequence[tuple[int, int]]) -> list[Token]:
    """One for each word's span. Together they cover the text, so most start with a space."""
    found, first = [], 0
    for (start, end), (following, _) in pairwise(spans):
        gap = text[end:following]
        cut = re.search(r"[\r\n]", gap) or _OPENING_MARK.search(gap) or _OPENS_NEXT_WORD.search(gap)
        last = end + cut.start() if cut else max(following, end)
        abbreviated = gap.startswith(".") and _ABBREVIATION.fullmatch(text, start, end)
        if _SENTENCE_END.search(gap) and not abbreviated and not _runs_on(gap, text[following]):
            boundary = Boundary.SENTENCE
        else:
            boundary = Boundary.CLAUSE if gap != " " and _is_clause_end(gap) else Boundary.NONE
        lines = gap.count("\n") or gap.count("\r")
        found.append(Token(first, last, boundary, lines > 0, lines > 1))
        first = last
    return [*found, Token(first, len(text), Boundary.SENTENCE, True, True)] if spans else []


def _runs_on(gap: str, following: str) -> bool:
    """`“Why?” he said` is one sentence."""
    return following.islower() and "\n" not in gap and bool(re.search(r"[\"'”’»)…]|\.\.", gap))


def _is_clause_end(gap: str) -> bool:
    return bool(_CLAUSE_END.search(gap) or _SENTENCE_END.search(gap) and gap != ". ")


def width(text: str) -> int:
    """In columns: a Chinese character takes two, and a combining mark none."""
    if text.isascii():
        return len(text)
    shown = (c for c in text if unicodedata.category(c) not in ("Mn", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in shown)


def is_unspaced(text: str) -> bool:
    """Whether it is all in scripts that put no spaces between words, such as Chinese and Thai."""
    from aligncli.text.splitting import UNSPACED_RUN

    return not text.isascii() and bool(UNSPACED_RUN.fullmatch(text))


def is_hard_wrapped(text: str) -> bool:
    """Whether its lines end where the page did, and not where a sentence or a verse does."""
    lines = [" ".join(line.split()) for line in text.splitlines()]
    breaks = [(line, following) for line, following in pairwise(lines) if line and following]
    finished = sum(bool(_SENTENCE_END.search(f"{line} ", len(line) - 3)) for line, _ in breaks)
    if finished >= len(breaks) / 2:
        return False
    if not text.isupper() and len(breaks) > 2 and "".join(x[0] for _, x in breaks).isupper():
        return False  # verse starts every line with a capital
    page = max(width(line) for line, _ in breaks)
    full = sum(width(line) + 1 + width(_first_word(x)) > page for line, x in breaks)
    within_lines = sum(len(_SENTENCE_END.findall(line[:-1])) for line in lines)
    # In a proportional font, full lines differ in length; but sentences end anywhere in them.
    return (page >= _NARROWEST_PAGE and full > 0.8 * len(breaks)) or within_lines > finished + 1


def _first_word(line: str) -> str:
    return line[:2] if is_unspaced(line[0]) else line.split()[0]
