"""Puts a time tag before each word of a cue, in the cue's own markup."""

import re
from collections.abc import Callable, Iterator

from aligncli.corpus.transcripts import cue_text
from aligncli.outputs.subtitles.subtitle import Subtitle, TimedWord
from aligncli.outputs.wrapping import is_unspaced

ASS_KARAOKE = re.compile(r"\\(?:k[fo]?|K)[\d.]+")
_HIDDEN_IN_ASS = re.compile(rf"{cue_text.ASS_TAG.pattern}|\\[Nnh]")
_OPENING = "\"'“‘«¿¡([「『"


def clock(seconds: float, point: str = ".") -> str:
    ms = round(max(seconds, 0) * 1000)
    return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}"


def lrc_clock(seconds: float) -> str:
    centiseconds = round(seconds * 100)
    return f"{centiseconds // 6000:02}:{centiseconds // 100 % 60:02}.{centiseconds % 100:02}"


def vtt_karaoke(markup: str, cue: Subtitle) -> str:
    """WebVTT allows only times that rise, and that lie strictly within the cue."""
    tags, last = [], round(cue.start * 1000)
    for at, word in _find(markup, cue, cue_text.VTT_TAG, cue_text.escape):
        if last < (ms := round(word.start * 1000)) < round(cue.end * 1000):
            tags.append((at, f"<{clock(word.start)}>"))
            last = ms
    return _inserted(markup, tags)


def lrc_karaoke(line: str, cue: Subtitle) -> str:
    """Enhanced LRC: each word's start, and at last the end of the line."""
    tags, last = [], cue.start
    for at, word in _find(line, cue, re.compile("\0"), str):
        tags.append((at, f"<{lrc_clock(last := max(last, word.start))}>"))
    if tags:
        tags.append((len(line), f"<{lrc_clock(max(last, cue.words[-1].end))}>"))
    return _inserted(line, tags)


def ass_karaoke(text: str, cue: Subtitle) -> str:
    """Each `\\k` is a length in centiseconds. Edges are rounded, so that errors do not add up."""
    tags, now, limit = [], round(cue.start * 100), round(cue.end * 100)
    for at, word in _find(text, cue, _HIDDEN_IN_ASS, lambda x: cue_text.to_ass(cue_text.escape(x))):
        start, end = (min(max(now, round(time * 100)), limit) for time in word[1:])
        tags.append((at, f"{{\\k{start - now}}}" * (start > now) + f"{{\\k{end - start}}}"))
        now = end
    return _inserted(text, tags)


def _find(
    text: str, cue: Subtitle, hidden: re.Pattern[str], written: Callable[[str], str]
) -> Iterator[tuple[int, TimedWord]]:
    """Where each word starts. One that is not there as such, being hyphenated say, is skipped."""
    shown, after = hidden.sub(lambda tag: " " * len(tag[0]), text), 0
    for word in cue.words:
        spelling = written(word.spelling)
        at = shown.find(spelling, after)
        while at >= 0 and (_joined(shown, at) or _joined(shown, at + len(spelling))):
            at = shown.find(spelling, at + 1)
        if at >= 0:
            yield after + len(shown[after:at].rstrip(_OPENING)), word
            after = at + len(spelling)


def _joined(text: str, at: int) -> bool:
    """Whether `at` lies inside a word."""
    pair = text[max(0, at - 1) : at + 1]
    return len(pair) == 2 and at > 0 and pair.isalpha() and not any(map(is_unspaced, pair))


def _inserted(text: str, tags: list[tuple[int, str]]) -> str:
    parts, done = [], 0
    for at, tag in tags:
        parts += [text[done:at], tag]
        done = at
    return "".join(parts) + text[done:]
