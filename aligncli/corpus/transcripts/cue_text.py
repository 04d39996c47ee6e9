"""A subtitle's styled text. Every format's is converted to WebVTT's, and from that."""

import html
import re

# In WebVTT's text, every `<` starts a tag, and the character itself is `&lt;`.
VTT_TAG = re.compile(r"<[^<>]*>")
WORD_TIME = re.compile(r"<\d[\d:.]*>")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?\s++([^<>]++)>")
_RUBY = re.compile(r"<rt>[^<]*")
_SRT_TAG = re.compile(r"(</?(?:[ibus]|font|v|c)(?:[ .][^<>]*)?>|<\d[\d:.]*>)", re.IGNORECASE)
ASS_TAG = re.compile(r"\{[^{}]*\}")
_ASS_STYLE = re.compile(r"\\([ibus])([01])(?!\d)")


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def shown_text(markup: str) -> str:
    return html.unescape(VTT_TAG.sub("", _RUBY.sub("", markup)))


def with_voice(markup: str, speaker: str | None) -> str:
    return f"<v {escape(' '.join(speaker.split()))}>{markup}" if speaker else markup


def voices(markup: str) -> list[tuple[str | None, str]]:
    """Each speaker with their part of the markup. What comes before the first has None."""
    first, *rest = _VOICE.split(markup)
    names = (" ".join(html.unescape(name).split()) for name in rest[::2])
    return [(None, first), *zip(names, rest[1::2], strict=True)]


def from_srt(text: str) -> str:
    """SRT has a few tags, and any other `<` is a character."""
    parts = _SRT_TAG.split(re.sub(r"<br ?/?>", "\n", re.sub(r"\{\\[^{}]*\}", "", text)))
    return "".join(x if at % 2 else escape(x.replace("\u2060", "")) for at, x in enumerate(parts))


def to_srt(markup: str) -> str:
    """SRT has no escapes. An invisible word joiner stops players from reading tags and arrows."""
    parts = re.split(f"({VTT_TAG.pattern})", _RUBY.sub("", markup))
    return "".join(
        part * bool(re.match(r"</?(?:[ibus]>|font)", part, re.IGNORECASE))
        if at % 2
        else re.sub(r"<|\{(?=\\)|--(?=>)", "\\g<0>\N{WORD JOINER}", html.unescape(part))
        for at, part in enumerate(parts)
    )


def to_vtt(markup: str) -> str:
    """Without the tags that only SRT has."""
    return re.sub(r"</?(?:font|s)\b[^<>]*>", "", markup, flags=re.IGNORECASE)


def from_ass(text: str) -> str:
    def styles(tag: re.Match[str]) -> str:
        return "".join(f"<{'/' * (on == '0')}{x}>" for x, on in _ASS_STYLE.findall(tag[0]))

    text = escape(text).replace(r"\h", " ").replace(r"\n", " ").replace(r"\N", "\n")
    markup = ASS_TAG.sub(styles, text.replace("\u2060", ""))
    unclosed = [x for x in "ibus" if markup.rfind(f"<{x}>") > markup.rfind(f"</{x}>")]
    return markup + "".join(f"</{x}>" for x in unclosed)


def to_ass(markup: str) -> str:
    """Braces would start a tag, so they become round; a word joiner disarms a backslash."""

    def override(tag: re.Match[str]) -> str:
        style = re.fullmatch(r"<(/?)([ibus])>", tag[0].lower())
        return f"{{\\{style[2]}{int(not style[1])}}}" if style else ""

    text = _RUBY.sub("", markup).translate({ord("{"): "(", ord("}"): ")", ord("\\"): "\\\u2060"})
    return html.unescape(VTT_TAG.sub(override, text)).replace("\n", r"\N")
