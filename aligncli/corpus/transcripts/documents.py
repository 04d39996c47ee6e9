"""Word files and web pages as plain text.

Each paragraph is a line, cells have tabs between them, and a heading starts with `#`.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from aligncli.errors import InputError

MAX_UNPACKED_MEGABYTES = 200  # Word's XML is about ten times its text, and pictures count too
_NOT_CONTENT = "head script style noscript template nav footer aside button rt rp svg".split()  # noqa: SIM905
_HEADINGS = [f"h{level}" for level in range(1, 7)]
_BLOCKS = "p div li dt dd tr br hr pre blockquote section figcaption".split()  # noqa: SIM905
_LINE_END, _CELL_END = "\ue000", "\ue001"  # private characters, which outlast the spaces' collapse
_EDGES = dict.fromkeys(_BLOCKS + _HEADINGS, _LINE_END)  # what stands on each side of an element
_EDGES |= {"td": _CELL_END, "th": _CELL_END, "time": " "}
_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|&#(?:0*+(?:[12]?\d|3[01]|6553[45])(?!\d)"
    r"|x0*+(?:1?[\da-f]|fff[ef])(?![\da-f]));?",
    re.IGNORECASE,
)


def word_text(path: Path) -> str:
    """With tracked changes accepted, and without headers, footnotes, comments and text boxes."""
    from docx import Document

    try:
        with ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= MAX_UNPACKED_MEGABYTES * 10**6:
            document = Document(str(path))
            # A style's id is in the language of the user's Word, but its name is always English.
            styles = (x for x in document.styles if (x.name or "").startswith(("Heading", "Title")))
            return "\n".join(_word_lines(document.element.body, {x.style_id for x in styles}))
    except Exception:  # the zip, XML and Word layers each have errors of their own
        raise InputError("it is damaged, has a password, or is not a .docx file") from None
    raise InputError(f"it unpacks to more than the limit of {MAX_UNPACKED_MEGABYTES} MB")


def _word_lines(parent: Any, headings: set[str]) -> Iterator[str]:
    from docx.oxml.ns import qn

    for element in parent:
        if element.tag == qn("w:p"):
            runs = element.xpath(".//w:r[not(ancestor::w:moveFrom or ancestor::w:txbxContent)]")
            yield "# " * (element.style in headings) + "".join(
                _footnote(x.text) if x.rPr is not None and x.rPr.superscript else x.text
                for x in runs
            )
        elif element.tag == qn("w:tr"):
            cells = element.xpath("./w:tc | ./w:sdt/w:sdtContent/w:tc")  # also a form's fields
            yield "\t".join(" ".join(_word_lines(cell, headings)) for cell in cells).strip()
        else:
            yield from _word_lines(element, headings)


def html_text(source: str) -> str:
    """The page's `main` element, or else its only `article`, or else all of it."""
    from lxml import etree, html

    source = _CONTROL.sub(" ", source)  # lxml reads these, but will not write them back
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)  # old pages close few of their tags
    try:
        page = html.document_fromstring(source.encode(), parser)
    except etree.ParserError:
        return ""
    if parser.error_log.filter_from_fatals():  # lxml stops there, and gives the text so far
        raise InputError("its tags are nested too deeply: save it as plain text")
    etree.strip_elements(page, *_NOT_CONTENT, with_tail=False)
    parts = page.xpath("//main") or page.xpath("//article")
    content = parts[0] if len(parts) == 1 else page
    for element in list(content.iter("sup")):
        element[:], element.text = [], _footnote(element.text_content())
    for text in content.xpath(".//pre//text()"):
        setattr(text.getparent(), "tail" if text.is_tail else "text", text.replace("\n", _LINE_END))
    for element in content.iter(*_HEADINGS):
        element.text = f"# {element.text or ''}"
    for element in content.iter(*_EDGES):
        element.text = _EDGES[element.tag] + (element.text or "")
        element.tail = _EDGES[element.tag] + (element.tail or "")
    text = re.sub(r"[ \t\n]+", " ", content.text_content())
    text = re.sub(f" ?{_CELL_END}[ {_CELL_END}]*", "\t", text)
    return "\n".join(filter(None, (line.strip() for line in text.split(_LINE_END))))


def _footnote(superscript: str) -> str:
    """A raised number as `[1]`, which is how plain text marks a footnote."""
    return f"[{superscript.strip()}]" if superscript.strip().isdecimal() else superscript
