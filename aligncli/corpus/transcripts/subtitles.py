"""Reads the cues of subtitles, of lyrics, and of a speech recogniser's segments."""

import json
import re
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from aligncli.corpus.transcripts import cue_text
from aligncli.corpus.transcripts.stamps import CLOCK, seconds
from aligncli.corpus.transcripts.transcript import MAX_MEGABYTES, Cue
from aligncli.errors import InputError

if TYPE_CHECKING:
    from pysubs2 import SSAFile

_TIMING = re.compile(
    rf"^[ \t]*+(?P<times>(?P<start>{CLOCK})(?:[ \t]*+--?>[ \t]*+|,)(?P<end>{CLOCK}))(?!\S).*",
    re.MULTILINE,
)
_FIRST_CUE = re.compile(rf"\s*+(?:WEBVTT\b|\d+\s*\n{CLOCK} ?--> ?{CLOCK})")
_ARROW = re.compile(r"\d ?--++> ?\d*+:|:[\d,.]++ ?--++>")
_COMMENT = re.compile(r"\n[ \t]*+\n(?:NOTE|STYLE|REGION)(?!\S)")
_LRC_TIMES = re.compile(rf"(?:\[{CLOCK}\] ?)*+")
LRC_HEADER = re.compile(r"^\[(?:[a-z]+|#):[^\n]*\]$", re.MULTILINE | re.IGNORECASE)
_LATEST_TIME = 1e9  # seconds. NaN fails the same comparison
_LAST_LINE_SECONDS = 4.0  # LRC says when a line starts, and the next line ends it


def timed_blocks(source: str) -> Iterator[tuple[re.Match[str], int, int]]:
    """Each cue's timing line in SRT, WebVTT or SBV, and where its text starts and ends.

    pysubs2 drops WebVTT's cue settings and takes its identifiers and comments for text, and a
    file can be written back with only its times changed if we know where they are.
    """
    timings = list(_TIMING.finditer(source))
    head = source[: timings[0].start()] if timings else ""
    numbered, is_vtt = head.rstrip().rpartition("\n")[2].strip().isdigit(), "WEBVTT" in head
    _check_timings(source, 0, 0 if is_vtt else len(head))
    ends = [timing.start() for timing in timings[1:]] + [len(source)]
    for timing, end in zip(timings, ends, strict=False):
        body = source[timing.end() : end]
        body = _COMMENT.split(body, 1)[0] if is_vtt else body
        rest, _, last = body.rstrip().rpartition("\n")
        touches_next = body[len(body.rstrip()) :].count("\n") == 1
        after_gap = "\n" in rest[len(rest.rstrip()) :]
        is_identifier = (numbered and last.strip().isdigit()) or (touches_next and after_gap)
        if is_identifier and end < len(source):  # of the next cue
            body = rest
        _check_timings(source, timing.end(), timing.end() + len(body))
        first = timing.end() + (len(body) - len(body.lstrip()) if body.strip() else 0)
        yield timing, first, first + len(body.strip())


def _check_timings(source: str, first: int, last: int) -> None:
    """A mistyped timing line would make its cue part of the one before."""
    if broken := _ARROW.search(source, first, last):
        line = source.count("\n", 0, broken.start()) + 1
        raise InputError(f"line {line} is not two times such as 00:00:01,500 --> 00:00:03,000")


def starts_with_cue(text: str) -> bool:
    """As subtitles do that were saved as `.txt`."""
    return bool(_FIRST_CUE.match(text))


def parse_srt(source: str) -> list[Cue]:
    return [cue._replace(markup=cue_text.from_srt(cue.markup)) for cue in parse_vtt(source)]


def parse_sbv(source: str) -> list[Cue]:
    return [cue._replace(markup=cue.markup.replace("[br]", "\n")) for cue in parse_srt(source)]


def parse_vtt(source: str) -> list[Cue]:
    cues = []
    for timing, first, last in timed_blocks(source):
        lines = filter(None, map(str.strip, source[first:last].split("\n")))
        cues.append(Cue(seconds(timing["start"]), seconds(timing["end"]), "\n".join(lines)))
    return cues


def load_events(source: str, format: str) -> "SSAFile":
    from pysubs2 import SSAFile

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which we only pass on
            return SSAFile.from_string(source, format)
    except Exception as error:  # its parsers raise whatever they run into
        raise InputError(f"it is damaged, or is not {format.upper()} ({error})") from None


def parse_events(source: str, format: str) -> list[Cue]:
    """ASS or SSA, without comments and drawings."""
    return [
        Cue(x.start / 1000, x.end / 1000, cue_text.with_voice(cue_text.from_ass(x.text), x.name))
        for x in load_events(source, format).get_text_events()
    ]


def parse_lrc(source: str) -> list[Cue]:
    """A line with several times is sung several times. One with no text ends the line before."""
    lines, times, size = [], [0.0], 0
    for line in map(str.strip, source.split("\n")):
        if line and not LRC_HEADER.match(line):
            stamps = _LRC_TIMES.findall(line)[0]
            times = [seconds(clock) for clock in re.findall(CLOCK, stamps)] or times[-1:]
            words = " ".join(cue_text.WORD_TIME.sub("", line[len(stamps) :]).split())
            lines += [(time, words) for time in times]
            if (size := size + len(times) * len(words)) > MAX_MEGABYTES * 10**6:
                raise InputError(f"its repeated lines come to more than {MAX_MEGABYTES} MB")
    lines.sort(key=lambda line: line[0])
    ends = [time for time, _ in lines[1:]] + [time + _LAST_LINE_SECONDS for time, _ in lines[-1:]]
    timed = zip(lines, ends, strict=True)
    return [Cue(start, end, cue_text.escape(text)) for (start, text), end in timed if text]


def parse_json(source: str) -> list[Cue] | str:
    """Whisper's segments, as it and its ports write them, or the text if there is nothing else."""
    try:
        document = json.loads(source, strict=False)
        if isinstance(document, dict):
            keys = "segments", "chunks", "transcription", "text"
            document = next(document[key] for key in keys if key in document)
        return document if isinstance(document, str) else list(map(_segment, document))
    except json.JSONDecodeError as error:
        raise InputError(f"it is not valid JSON ({error})") from None
    except (
        AttributeError,
        LookupError,
        StopIteration,
        TypeError,
        ValueError,
        ArithmeticError,
        RecursionError,
    ):
        raise InputError("it is not Whisper's JSON: segments with start, end and text") from None


def _segment(segment: dict[str, Any]) -> Cue:
    if "offsets" in segment:  # whisper.cpp
        start, end = segment["offsets"]["from"] / 1000, segment["offsets"]["to"] / 1000
    elif "duration" in segment and "end" not in segment:  # youtube-transcript-api
        start, end = segment["start"], float(segment["start"]) + float(segment["duration"])
    else:  # `timestamp` is that of Transformers, whose last segment may have no end
        start, end = segment.get("timestamp") or (segment["start"], segment["end"])
    start, end = float(start), float(start if end is None else end)
    text = cue_text.escape(" ".join(segment["text"].split()))
    speaker = None if segment.get("speaker") is None else str(segment["speaker"])
    f"{speaker}{text}".encode()  # raises on a lone surrogate, which JSON can hold and UTF-8 cannot
    if not abs(start) + abs(end) < _LATEST_TIME or "\0" in text:
        raise ValueError
    return Cue(start, end, cue_text.with_voice(text, speaker))
