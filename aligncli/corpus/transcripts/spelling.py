"""Restores words that a web page, a printed line or Jefferson's notation has written in pieces."""

import html
import re

_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z\d]{1,30}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});")
# A link's target: a URL, a path or a file's name, but not a pause such as (0.5).
_ADDRESS = r"\((?:[a-z]*+[:/#]|\.\.?/|[\w-]++(?:/|\.[a-z]{2}))[^\s()\[]*+\)"
_IMAGE = re.compile(rf"!\[[^\[\]\n]{{0,200}}+\]{_ADDRESS}")
_MARKDOWN = re.compile(rf"(?<!\*)\*\*(\w[^*\n]{{0,500}}+)\*\*|\[([^\[\]\n]{{1,200}}+)\]{_ADDRESS}")
# Of three words or more, since *clears throat* is a tag.
_ITALIC = re.compile(r"(?<!\S)\*(\w[^*\s]*+(?: [^*\s]++){2,99})\*")
_LINE_END_HYPHEN = re.compile(r"[-‐\xad¬][ \t]*+\n")
_BROKEN_WORD = re.compile(rf"\b([^\W\d_]{{1,40}}+){_LINE_END_HYPHEN.pattern}\s*+(\w++)(?=(:?))")
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "och", "og", "eller"}

# A micropause, a stretched sound, a pitch arrow or a soft word; but not `std::vector`.
_JEFFERSON = re.compile(
    r"\(\.\)|[aeiou]::++(?!\w++\()|[a-z]::++(?!\w)|[↑↓][^\W\d]|(?<!\S)°[^\W\d][^°\n]{0,200}+°"
)
_TIMED_PAUSE, _STRETCHED = re.compile(r"(?<!\S)\(\d\.\d\)"), re.compile(r" [^\W\d]+:[a-z]")
_PROSODY = re.compile(
    r"(?<=[^\W\d]):++(?=[^\W\d])|(?<=[^\W\d])::++|(?<=\w)\(h+\)|[↑↓↗↘⌈⌉⌊⌋∙]|(?<!\d)°|£(?!\d)"
    r"|(?<![^\s\[])=|=(?![^\s\]])|(?<=\w)\[(?=[a-z])|(?<=[a-z])\](?=\w)"
)
_FAST = re.compile(r">([^\W\d][^<>\n]{0,200}+)<")


def restore_spelling(text: str) -> str:
    """Without entities, Markdown's emphasis, links and images, line-end hyphens and prosody."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "*" in text or "](" in text:
        text = _MARKDOWN.sub(lambda match: match[1] or match[2], _IMAGE.sub("", text))
        text = _ITALIC.sub(r"\1", text)
    if is_jefferson(text):
        text = _PROSODY.sub(_unless_label, _FAST.sub(r"\1", text))
    if _LINE_END_HYPHEN.search(text):
        english = bool(re.search(r"\bthe\b", text, re.IGNORECASE))
        text = _BROKEN_WORD.sub(lambda match: _rejoined(match, english), text)
    return text


def is_jefferson(text: str) -> bool:
    """Whether it is in the notation of conversation analysis."""
    return bool(_JEFFERSON.search(text) or (_TIMED_PAUSE.search(text) and _STRETCHED.search(text)))


def _unless_label(mark: re.Match[str]) -> str:
    """The colon in `INT:yes` stays."""
    line = mark.string[max(0, mark.start() - 30) : mark.start()].rpartition("\n")[2]
    return (
        mark[0] if mark[0] == ":" and len(line) > 1 and line.isupper() and " " not in line else ""
    )


def _rejoined(match: re.Match[str], english: bool) -> str:
    """`har-` and `bour` are one word, and so are `worn-` and `out`, which keep their hyphen."""
    from aligncli.text.english.cmudict import look_up

    head, tail, colon = match.groups()
    if not tail[0].islower() and not (head + tail).isupper():
        return match[0]
    if english and look_up((head + tail).lower()):
        return head + tail
    if colon or (len(head) > 1 and tail.lower().startswith(head.lower())):
        return match[0]  # a word was cut off, before the next speaker or a new attempt
    if tail in _CONJUNCTIONS:
        return match[0]  # as in `pre- and post-war`
    is_compound = english and len(tail) > 1 and look_up(head.lower()) and look_up(tail.lower())
    return f"{head}-{tail}" if is_compound else head + tail
