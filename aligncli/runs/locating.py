"""Finds the words of a TextGrid in their transcript, however an aligner split or cased them.

Both sides are cut into pieces that no aligner splits further, and the pieces are compared.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import regex

from aligncli.alignment import AlignedWord
from aligncli.text.numerals import SUPERSCRIPTS
from aligncli.text.splitting import TAG

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}"
_PIECE = regex.compile(
    rf"[{_UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}\xad]--[{_UNSPACED}]]+|[&%+=@×÷§°\p{{Sc}}]",
    regex.VERSION1,
)


def locate(words: Sequence[AlignedWord], text: str) -> Iterator[AlignedWord]:
    """The words with their indices and spans, and among them the text's others, as unspoken.

    A retyped word takes the span of the one that it replaces, and an added word an empty span.
    """
    written = [x for x in _PIECE.finditer(text) if x[0].strip(SUPERSCRIPTS)]  # no footnote's mark
    owners, labelled = [], []
    for at, word in enumerate(words):
        keys = _keys(word.word) if word.index is not None else []
        owners += [at] * len(keys)
        labelled += keys
    partners: dict[int, list[int]] = defaultdict(list)  # each word's pieces of the text
    matcher = SequenceMatcher(None, [_key(piece[0]) for piece in written], labelled)
    for _, first, last, start, stop in matcher.get_opcodes():
        for piece, owner in zip(range(first, last), owners[start:stop], strict=False):
            partners[owner].append(piece)

    in_tags = {at for tag in TAG.finditer(text) for at in range(*tag.span())}
    index = done = end = 0

    def unspoken(until: int) -> Iterator[AlignedWord]:
        nonlocal index
        skipped = (x for x in written[done:until] if x.start() not in in_tags and x[0][0].isalnum())
        for span in _joined([piece.span() for piece in skipped], text):
            yield AlignedWord(text[slice(*span)], index, span, (), None, 0.0)
            index += 1

    for at, word in enumerate(words):
        if word.index is not None:
            span = end, end
            if pieces := partners.get(at):
                yield from unspoken(pieces[0])
                span = _widened(written[pieces[0]].start(), written[pieces[-1]].end(), word, text)
                done, end = pieces[-1] + 1, span[1]
            word, index = replace(word, index=index, span=span), index + 1
        yield word
    yield from unspoken(len(written))


def is_retyped(word: AlignedWord, text: str) -> bool:
    """Whether it differs from its place in the text by more than case and punctuation."""
    return word.span is not None and _keys(word.word) != _keys(text[slice(*word.span)])


def _key(piece: str) -> str:
    return unicodedata.normalize("NFKC", piece.replace("\xad", "")).casefold()


def _keys(label: str) -> list[str]:
    return [_key(piece) for piece in _PIECE.findall(label)]


def _widened(start: int, end: int, word: AlignedWord, text: str) -> tuple[int, int]:
    """To take in the punctuation that the label has too: 'em, Dr., [laugh]."""
    piece = _PIECE.search(word.word)
    first = start - (piece.start() if piece else 0)
    last = first + len(word.word)
    return (first, last) if text[first:last].lower() == word.word.lower() else (start, end)


def _joined(spans: list[tuple[int, int]], text: str) -> list[tuple[int, int]]:
    """With the parts of worn-out and it's as one."""
    joined = spans[:1]
    for start, end in spans[1:]:
        if text[joined[-1][1] : start] in ("", "'", "’", "-"):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined
