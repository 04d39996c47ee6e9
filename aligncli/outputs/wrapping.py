"""How wide text is on a page or a screen, and whether a transcript was wrapped to a page."""

import unicodedata
from itertools import pairwise

from aligncli.outputs.phrases import SENTENCE_END

_NARROWEST_PAGE = 30  # columns: shorter lines of equal length are a list, or verse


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
    finished = sum(bool(SENTENCE_END.search(f"{line} ", len(line) - 3)) for line, _ in breaks)
    if finished >= len(breaks) / 2:
        return False
    if not text.isupper() and len(breaks) > 2 and "".join(x[0] for _, x in breaks).isupper():
        return False  # verse starts every line with a capital
    page = max(width(line) for line, _ in breaks)
    full = sum(width(line) + 1 + width(_first_word(x)) > page for line, x in breaks)
    within_lines = sum(len(SENTENCE_END.findall(line[:-1])) for line in lines)
    # In a proportional font, full lines differ in length; but sentences end anywhere in them.
    return (page >= _NARROWEST_PAGE and full > 0.8 * len(breaks)) or within_lines > finished + 1


def _first_word(line: str) -> str:
    return line[:2] if is_unspaced(line[0]) else line.split()[0]
