"""Time stamps in running text, such as `[00:01:05]`, `Ann  1:05` and `0:05.3 --> 0:07.0`."""

import re
from itertools import pairwise

from aligncli.corpus.transcripts.transcript import Mark

CLOCK = r"\d{1,3}:\d\d?(?::\d\d?)?(?:[.,:;]\d{1,3}|-\d(?=#))?"
_STAMP = re.compile(
    rf"(?P<open>[\[(#{{<] ?)?(?<![\d:])(?P<clock>{CLOCK})(?: ?[AP]M)?"
    rf"(?:[ \t]*+(?:--?>|[-–—])?[ \t]*+{CLOCK})?"
    r"(?(open) ?[\])#}>]|(?![\w%]|[:.,]\d))(?P<separator>:(?!\S)| [-–—|](?!\S))?"
)
# Text copied from a player has each time twice, once for screen readers: `1:051 minute, 5 seconds`.
_SPELT_OUT = re.compile(
    r"^(?P<clock>\d\d?:\d\d(?::\d\d)?)"
    r"(?:(?:1 (?:hour|minute|second)|\d\d? (?:hour|minute|second)s)(?:, )?){1,3}",
    re.MULTILINE,
)
_LINE_START = re.compile(r"[\s>*_•#-]*+(?:\d+[.)]?\s+)?")  # perhaps with the line's number
_NAME = re.compile(
    r"[^.!?]{1,60}(?:  |\t|: ?| [-–—|] )\s*"  # set off from the stamp
    r"|(?:[^\sa-z]\S* ){1,5}|\[[^\[\]]+\] |\S+@\S+ "  # capitalised, in brackets, or an address
)
_LONGEST_NAME = 80


def seconds(clock: str) -> float:
    """Of `65.2`, `1:05`, `0:01:05,250` and the like. Frames are taken as a decimal fraction."""
    whole, fraction = re.findall(r"(\d+(?::\d+){0,2})\D?(\d*)", clock)[0]
    parts = reversed(whole.split(":"))
    return sum(int(part) * 60**at for at, part in enumerate(parts)) + float(f"0.{fraction}")


def find_stamps(text: str) -> list[Mark]:
    """Times that are in brackets or a cell, start a line, or follow a name that starts one."""
    if spelt := list(_SPELT_OUT.finditer(text)):
        return [Mark("stamp", *x.span(), False, "spelt", seconds(x["clock"])) for x in spelt]
    found = [match for match in _STAMP.finditer(text) if _stands_apart(match)]
    times = [seconds(match["clock"]) for match in found]
    # A time of day or a Bible verse can stand apart too, but these seldom come in a rising series.
    rising = sum(earlier <= later for earlier, later in pairwise(times)) >= 0.7 * len(times[1:]) > 0
    marks = []
    for match, time in zip(found, times, strict=True):
        precise = match["clock"].count(":") > 1 or match["clock"].startswith("0")
        spoken = not (rising or precise or match["open"] == "[")
        marks.append(Mark("stamp", *match.span(), spoken, match["open"] or "bare", time))
    return marks


def _stands_apart(match: re.Match[str]) -> bool:
    if match["open"]:
        return True
    if not re.match(r"\d+:\d[\d:]", match["clock"]):  # a score or a ratio, such as 3:1
        return False
    text, (first, last) = match.string, match.span()
    if text[first - 1 : first] == "\t" and text[last : last + 1] in "\n\t":  # a table's cell
        return True
    before = text[max(0, first - _LONGEST_NAME) : first].rpartition("\n")[2]
    if len(before) == _LONGEST_NAME:
        return False
    after = text[last : last + 2]
    set_off = match["separator"] or after[:1] in "\n\t" or after.isspace()
    return bool(
        _LINE_START.fullmatch(before)
        or (_NAME.fullmatch(before.lstrip(" #>*-")) and (set_off or match["clock"][:3] == "00:"))
    )
