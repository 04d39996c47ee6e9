"""Finds a text's words and tags, as spans of its characters."""

from collections.abc import Container, Iterator

import regex

from aligncli.text.english import keeps_apostrophe, keeps_period
from aligncli.text.word import key_of

Span = tuple[int, int]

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
_UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}][{_UNSPACED}\p{{M}}]*+")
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
    rf"|(?P<tag>{_TAG})|(?P<unspaced>{_UNSPACED_RUN.pattern})"
    rf"|(?P<word>(?:(?<![\w.\-–—)%])(?:[-−+±]?(?:\p{{Sc}}|\.)?|[#§])(?=\d)|\p{{Sc}}(?=\.?\d)\.?)?"
    rf"{_PART}(?:(?:{_JOINT}){_PART})*+(?:(?<=\d)[%°\p{{Sc}}]|(?<=\d)\+(?!\w)|(?<=\bC)(?:\+\+|#))?)"
    r"|(?P<symbol>(?<=^[\"“‘(]?)[&%+=@×÷§°\p{Sc}](?=[.,;:!?\"”’)]*$)|(?<=\w)[+=×÷](?=\w))",
    regex.VERSION1,
)
_APOSTROPHES = ("'", "’", "‘")
_CUT_OFF = regex.compile(r"[-‐‑](?![-‐‑\w])")
LONGEST_ENTRY = 12  # in syllables, of the words that are looked for in text without spaces


def split_words(text: str, entries: Container[str], english: bool) -> Iterator[Span]:
    """`entries` are the keys of the user's dictionary, whose spellings may hold any symbol."""
    quoting = False  # after an opening single quotation mark, the next one is no apostrophe
    for found in _CHUNK.finditer(text):
        chunk, at = found[0], found.start()
        if (chunk.isascii() and chunk.isalpha()) or key_of(chunk) in entries:
            yield at, at + len(chunk)
            continue
        for piece in _PIECE.finditer(chunk):
            start, end = piece.span()
            if piece["unspaced"] and not english:
                yield from _segment(piece[0], at + start, entries)
                continue
            if piece["tag"] and _MARKUP.fullmatch(piece[0]):
                continue
            if piece["word"]:
                start, end, quoting = _widen(chunk, start, end, quoting, entries, english)
            yield at + start, at + end
        quoting = quoting and not chunk.rstrip('.,;:!?"”)').endswith(_APOSTROPHES)


def _widen(
    chunk: str, start: int, end: int, quoting: bool, entries: Container[str], english: bool
) -> tuple[int, int, bool]:
    """Takes in the marks that belong to the word: 'em, years', U.S., wor-."""

    def belongs(first: int, last: int) -> bool:
        key = key_of(chunk[first:last])
        return key in entries or (english and keeps_apostrophe(key))

    if chunk.endswith(_APOSTROPHES, 0, start):
        if belongs(start - 1, end):
            start -= 1
        else:
            quoting = True
    if chunk.startswith(_APOSTROPHES, end):
        end += not quoting and belongs(start, end + 1)
    elif chunk.startswith(".", end) and not chunk.startswith("..", end):
        key = key_of(chunk[start : end + 1])
        end += key in entries or (english and keeps_period(key))
    elif chunk[end - 1].isalpha() and _CUT_OFF.match(chunk, end):
        end += 1
    return start, end, quoting


def _segment(run: str, offset: int, entries: Container[str]) -> Iterator[Span]:
    """The longest words that the dictionary has, and otherwise one written syllable at a time."""
    edges = [0, *(syllable.end() for syllable in _SYLLABLE.finditer(run))]
    at = 0
    while at < len(edges) - 1:
        ends = range(min(at + LONGEST_ENTRY, len(edges) - 1), at + 1, -1) if entries else ()
        end = next((end for end in ends if key_of(run[edges[at] : edges[end]]) in entries), at + 1)
        yield offset + edges[at], offset + edges[end]
        at = end
