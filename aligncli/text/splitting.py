"""Finds a text's words and tags, as spans of its characters."""

from collections.abc import Callable, Container, Iterator

import regex

from aligncli.text.numerals import SUPERSCRIPTS
from aligncli.text.word import Span, key_of

_EVENTS = (
    r"laugh(?:s|ing|ter)?|cough(?:s|ing)?|sigh(?:s|ing)?|chuckl(?:es|ing)|sneezes|sniffs|applause"
    r"|noise|music|inaudible|unintelligible|indistinct|crosstalk|clears throat"
)
_TAG = (
    r"\[[^\[\]\n]{1,200}\]|\{[^{}\n]{1,200}\}|</?[\p{L}_][^<>\n]{0,200}>"
    rf"|\(\(\s*\)\)|\(\(?(?i:{_EVENTS})\)\)?|\*(?i:{_EVENTS})\*"
)
TAG = regex.compile(_TAG)
_CHUNK = regex.compile(rf"(?:[^\s\[{{<(*]++|{_TAG}|\S)++")  # no spaces, except within a tag
_MARKUP = regex.compile(r"</.*|<(?i:[ibup]|em|strong|br ?/?|font .*)>")  # makes no sound

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=Complex_Context}"
UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}][{_UNSPACED}\p{{M}}]*+")
_SYLLABLE = regex.compile(
    r"\p{Logical_Order_Exception}?.(?:\p{InSC=Invisible_Stacker}.|[\p{M}ะาำະາຳー]|[ゃゅょャュョァィェォ])*"
)
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_PART = rf"{_LETTER}(?:{_LETTER}|\p{{M}}|[\xad\u200c\u200d]+(?={_LETTER}))*+"
_JOINT = (
    r"['’‘´`′\-‐‑_&@·׳״]"
    r"|(?<=\d)(?:[.:/⁄–](?=\d)|,(?=\d\d\d(?!\d)|\d\d,\d\d\d)|[-–](?=\p{Sc}\d)\p{Sc}|°(?=[CF]\b))"
    r"|(?<=(?:\b\p{L}|\bPh|\bwww))\.(?=\p{L}\b|(?<=www\.))"  # U.S, Ph.D
    r"|\.(?=(?:com|org|net|edu|gov|io|co|uk)\b)|/(?=[hs]\b)"
)
_PIECE = regex.compile(
    rf"(?P<mended>{_LETTER}*+\[\p{{L}}{{1,2}}\]{_PART}|{_PART}\[(?:\p{{Ll}}{{1,2}}\]|\p{{L}}+\]-))"
    rf"|(?P<tag>{_TAG})|(?P<unspaced>{UNSPACED_RUN.pattern})"
    rf"|(?P<word>(?:(?<![\w.\-–—)%])(?:[-−+±]?(?:\p{{Sc}}|\.)?|[#§])(?=\d)|\p{{Sc}}(?=\.?\d)\.?)?"
    rf"{_PART}(?:(?:{_JOINT}){_PART})*+(?:(?<=\d)[%°\p{{Sc}}]|(?<=\d)\+(?!\w)|(?<=\bC)(?:\+\+|#))?)"
    r"|(?P<symbol>(?<=^[\"“‘(]?)[&%+=@×÷§°\p{Sc}](?=[.,;:!?\"”’)]*$)|(?<=\w)[+=×÷](?=\w))",
    regex.VERSION1,
)
_APOSTROPHES = ("'", "’", "‘")
_CUT_OFF = regex.compile(r"[-‐‑](?![-‐‑\w])")
LONGEST_ENTRY = 12  # in syllables, of the words that are looked for in text without spaces


def split_words(
    text: str,
    entries: Container[str],
    keeps_mark: Callable[[str], bool] = lambda key: False,
    word_ends: Container[int] | None = None,
) -> Iterator[Span]:
    """The spans of the words and tags.

    `entries` are the keys of the user's dictionary, whose spellings may hold any symbol.
    `keeps_mark` says whether the period or apostrophe at a key's edge belongs to the word.
    `word_ends` are where words end in scripts without spaces; by default, at every syllable.
    """

    def belongs(spelling: str) -> bool:
        return (key := key_of(spelling)) in entries or keeps_mark(key)

    quoting = False  # after an opening single quotation mark, the next one is no apostrophe
    for found in _CHUNK.finditer(text):
        chunk, at = found[0], found.start()
        if (chunk.isascii() and chunk.isalpha()) or key_of(chunk) in entries:
            yield at, at + len(chunk)
            continue
        for piece in _PIECE.finditer(chunk):
            start, end = piece.span()
            if piece["unspaced"]:
                yield from _segment(piece[0], at + start, entries, word_ends)
                continue
            if piece["tag"] and _MARKUP.fullmatch(piece[0]):
                continue
            if not piece[0].strip(SUPERSCRIPTS):  # a footnote's mark, after punctuation
                continue
            if piece["word"]:
                start, end, quoting = _widen(chunk, start, end, quoting, belongs)
            yield at + start, at + end
        quoting = quoting and not chunk.rstrip('.,;:!?"”)').endswith(_APOSTROPHES)


def _widen(
    chunk: str, start: int, end: int, quoting: bool, belongs: Callable[[str], bool]
) -> tuple[int, int, bool]:
    """Takes in the marks that belong to the word: 'em, years', U.S., wor-."""
    if chunk.endswith(_APOSTROPHES, 0, start):
        if belongs(chunk[start - 1 : end]):
            start -= 1
        else:
            quoting = True
    if chunk.startswith(_APOSTROPHES, end):
        end += not quoting and belongs(chunk[start : end + 1])
    elif chunk.startswith(".", end) and not chunk.startswith("..", end):
        end += belongs(chunk[start : end + 1])
    elif chunk[end - 1].isalpha() and _CUT_OFF.match(chunk, end):
        end += 1
    return start, end, quoting


def _segment(
    run: str, offset: int, entries: Container[str], word_ends: Container[int] | None
) -> Iterator[Span]:
    """The longest word that the dictionary has, and otherwise up to the next of `word_ends`."""
    edges = [0, *(syllable.end() for syllable in _SYLLABLE.finditer(run))]
    at, last = 0, len(edges) - 1
    while at < last:
        ends = range(min(at + LONGEST_ENTRY, last), at + 1, -1) if entries else ()
        end = next((end for end in ends if key_of(run[edges[at] : edges[end]]) in entries), 0)
        if not end:
            later = range(at + 1, last)
            end = next(
                (x for x in later if word_ends is None or offset + edges[x] in word_ends), last
            )
        yield offset + edges[at], offset + edges[end]
        at = end
