"""What transcribers and editors add: line numbers, footnote marks, pause lengths and comments."""

import re
from itertools import pairwise

import regex

from aligncli.corpus.transcripts.transcript import Mark

PAUSE_LENGTH = re.compile(r"\((?:\.{1,3}|\d{0,2}\.\d{1,2})\)")
# The start and end of each line, as TIMIT, Audacity and Whisper's TSV count them.
_TWO_NUMBERS = re.compile(
    r"^ *+(\d++(?:\.\d++)?)[ \t]++(\d++(?:\.\d++)?)[ \t]++(?=\S)", re.MULTILINE
)
_LINE_NUMBER = re.compile(r"^ *+(\d{1,5})[.)]?[ \t]++(?=[^\d\s])", re.MULTILINE)
_HEADING = re.compile(r"^(#{1,6} ).*", re.MULTILINE)
_PAGE_NUMBER = re.compile(r"^[ -]*+(?:[Pp]age )?\d{1,4}(?: of \d+)?[ -]*+$", re.MULTILINE)
_FOOTNOTE = re.compile(
    r"\[(?:\^?\d{1,3}|note \d+|sic|citation needed|edit)\]|(?<=[.,;:!?\"”’])(?:\[[a-z]\]|\(\d\d?\))"
)
_SHORTEST_PAGE = 200  # characters: in less, a line with only a number is an item in a list
# After punctuation or a word, but not a power such as km² or x³.
_SUPERSCRIPT = regex.compile(
    r"(?:(?<=[.,;:!?\"”’。，]|\p{Han})|(?P<on_word>(?<=[\p{L}\p{M}]{3})|(?<=\p{L})(?![²³])))"
    r"[⁰¹²³⁴-⁹]{1,3}+(?![^\W\p{Han}]|\p{N})"
)
_TONAL_SHARE = 0.1  # of the words: on more, superscripts are tones
_SCENE_BREAK = re.compile(r"^[ \t]*+(?:[*_=~#•·—-][ \t]*+){3,}+$", re.MULTILINE)
_BREATH = re.compile(r"(?<![^\s\[])[.·]?h{2,}\b|(?<![^\s\[])[.·]h\b")
_BRACKETS = re.compile(
    r"\[[^\[\]\n]{1,200}+\]|<[^\W\d][^<>\n]{0,200}+>|\(\([^()\n]{1,200}+\)\)|\([^()\n]{1,80}+\)"
)
_WIDE_BRACKETS = re.compile(r"（[^（）\n]{1,80}+）|【[^【】\n]{1,80}+】|［[^［］\n]{1,80}+］")
_HTML_COMMENT = re.compile(r"<!--[^<>]{0,2000}+(?<=--)>")
_ANNOUNCEMENT = re.compile(r"^(?:[A-Z]++(?: [A-Z\d]++)++(?= *+$)|Chapter \d++: .*)", re.MULTILINE)
_NEVER_WORDS = re.compile(
    r"\W*(?:unk|oov|sil|sp|spn|[ibup]|em|strong|br|[xyw]{3})\W*|.*(?:=\"|_|\d:\d).*"
)


def find_headings(text: str) -> list[Mark]:
    """Markdown's headings and a scan's page numbers, which are speech until they are not heard."""
    marks = []
    for heading in _HEADING.finditer(text):
        marks += [Mark("title", *heading.span(), spoken=True), Mark("note", *heading.span(1))]
    if len(text) > _SHORTEST_PAGE:
        marks += [Mark("note", *x.span(), spoken=True) for x in _PAGE_NUMBER.finditer(text)]
    return marks


def find_announcements(text: str) -> list[Mark]:
    """A line such as `END OF PART 1` or `Chapter 2: Rain` between turns, which may be speech."""
    lines = () if text.isupper() else _ANNOUNCEMENT.finditer(text)
    return [Mark("title", *line.span(), spoken=True) for line in lines]


def find_numbering(text: str) -> list[Mark]:
    """Numbers that start most of the lines."""
    lines = sum(bool(line.strip()) for line in text.split("\n"))
    pairs = [x for x in _TWO_NUMBERS.finditer(text) if float(x[1]) < float(x[2])]
    is_table = len(pairs) > max(1, 0.7 * lines) and all("\t" in x[0] for x in pairs)
    if is_table or (len(pairs) == lines > 0 and pairs[0][1] == "0" and len(pairs[0][2]) > 3):
        header = [Mark("title", 0, pairs[0].start(), spoken=True)] * bool(pairs[0].start())
        return header + [Mark("note", *x.span(), group="times") for x in pairs]
    numbers = list(_LINE_NUMBER.finditer(text))
    if sum(int(b[1]) == int(a[1]) + 1 for a, b in pairwise(numbers)) >= max(2, 0.6 * lines):
        return [Mark("note", *x.span(), group="line numbers") for x in numbers]
    return []


def find_annotations(text: str, conversation: bool, jefferson: bool) -> list[Mark]:
    """In a `conversation` (a text with labels, stamps or cues), round brackets may be comments."""
    marks = [Mark("note", *x.span(), group="footnotes") for x in _FOOTNOTE.finditer(text)]
    marks += [Mark("note", *x.span()) for x in _HTML_COMMENT.finditer(text)]
    marks += [Mark("note", *x.span(), group="scene breaks") for x in _SCENE_BREAK.finditer(text)]
    if not text.isascii():
        # Chinese and Japanese put sounds, speakers and readings in these, but also spoken asides.
        wide = _WIDE_BRACKETS.finditer(text)
        marks += [Mark("note", *x.span(), spoken=not conversation) for x in wide]
        marks += [Mark("note", *span, group="footnotes") for span in _raised_footnotes(text)]
    if jefferson:
        marks += [Mark("note", *x.span(), group="breaths") for x in _BREATH.finditer(text)]
    for match in _BRACKETS.finditer(text):
        if PAUSE_LENGTH.fullmatch(match[0]) and (conversation or jefferson):
            marks.append(Mark("note", *match.span(), group="pauses"))
        elif mark := _bracketed(match, conversation or jefferson, jefferson):
            marks.append(mark)
    return marks


def _raised_footnotes(text: str) -> list[tuple[int, int]]:
    found, words = list(_SUPERSCRIPT.finditer(text)), len(text.split())
    on_words = sum(x["on_word"] is not None for x in found)
    # One superscript in a sentence is a footnote's, however short the sentence.
    are_tones = on_words > _TONAL_SHARE * words and (on_words > 1 or words < 3)
    return [x.span() for x in found if x["on_word"] is None or not are_tones]


def _bracketed(match: re.Match[str], conversation: bool, jefferson: bool) -> Mark | None:
    from aligncli.text.splitting import TAG

    written, inside = match[0], match[0].strip("[]<>()")
    first, last = match.span()
    before, after = match.string[max(0, first - 1) : first], match.string[last : last + 1]
    if not re.search(r"[^\W\d]", inside) or _NEVER_WORDS.fullmatch(inside):
        return None
    if _FOOTNOTE.match(match.string, first):
        return None
    if TAG.fullmatch(f"({inside})") or before.isalpha() or after.isalpha():
        return None  # a common noise such as [laughs], or part of a word
    if written[0] != "(":
        return Mark("tag", first, last, spoken=jefferson)  # there, overlapped or slowed speech
    whole_line = before in "\n" and after in "\n"
    if written.startswith("((") or conversation or whole_line:
        is_comment = written.startswith("((") or (conversation and (whole_line or inside.isupper()))
        return Mark("note", first, last, spoken=not is_comment)
    return None
