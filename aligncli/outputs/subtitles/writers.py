"""SRT, WebVTT, ASS and LRC. Subtitles that came in the same format get only new times."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from aligncli.corpus.transcripts import cue_text
from aligncli.corpus.transcripts.subtitles import LRC_HEADER, load_events, timed_blocks
from aligncli.outputs.aligned import AlignedRecording
from aligncli.outputs.names import LINE_LENGTH
from aligncli.outputs.plain import one_line
from aligncli.outputs.subtitles import karaoke
from aligncli.outputs.subtitles.composing import composed
from aligncli.outputs.subtitles.karaoke import clock
from aligncli.outputs.subtitles.retiming import retimed, shifted
from aligncli.outputs.subtitles.subtitle import Subtitle

if TYPE_CHECKING:
    from pysubs2 import SSAEvent


def srt(aligned: AlignedRecording, line_length: int = LINE_LENGTH) -> str:
    cues, format, source = _subtitles(aligned, line_length)
    if format == "srt":
        return _rewritten(source, cues, ",", lambda text, cue: text)
    return "".join(
        f"{number}\n{_times(cue, ',')}\n{_filled(cue_text.to_srt(cue.markup))}\n\n"
        for number, cue in enumerate(sorted(cues, key=_start), 1)
    )


def vtt(aligned: AlignedRecording, line_length: int = LINE_LENGTH, word_times: bool = False) -> str:
    cues, format, source = _subtitles(aligned, line_length)

    def text(markup: str, cue: Subtitle) -> str:
        markup, had_times = cue_text.WORD_TIME.subn("", markup)
        return karaoke.vtt_karaoke(markup, cue) if word_times or had_times else markup

    if format == "vtt":
        return _rewritten(source, cues, ".", text)
    return "WEBVTT\n\n" + "".join(
        f"{_times(cue, '.')}\n{text(_filled(cue_text.to_vtt(cue.markup)), cue)}\n\n"
        for cue in sorted(cues, key=_start)
    )


def ass(aligned: AlignedRecording, line_length: int = LINE_LENGTH, word_times: bool = False) -> str:
    """Karaoke, unless the cues came as ASS without it: `\\k` would change their colours."""
    from pysubs2 import Color, SSAEvent, SSAFile

    cues, format, source = _subtitles(aligned, line_length)
    if format in ("ass", "ssa"):
        file = load_events(source, format)
        events = file.get_text_events()
        _move_along([x for x in file if not x.is_text], events, cues)
    else:
        file, word_times = SSAFile(), True
        file.info.update(PlayResX="1280", PlayResY="720")
        style = file.styles["Default"]
        style.fontsize, style.marginv = 48, 40
        style.primarycolor, style.secondarycolor = Color(255, 220, 0), Color(255, 255, 255)
        events = [SSAEvent(text=cue_text.to_ass(x.markup), name=_actor(x)) for x in cues]
        file.extend(events)
    for event, cue in zip(events, cues, strict=True):
        event.start, event.end = 10 * round(cue.start * 100), 10 * round(cue.end * 100)
        if cue.words and (word_times or karaoke.ASS_KARAOKE.search(event.text)):
            plain = karaoke.ASS_KARAOKE.sub("", event.text).replace("{}", "")
            event.text = karaoke.ass_karaoke(plain, cue)
    return file.to_string("ass", header_notice="")


def lrc(aligned: AlignedRecording, line_length: int = LINE_LENGTH) -> str:
    """A line for each cue, under the title and other headers of an LRC transcript."""
    cues, format, source = _subtitles(aligned, line_length)
    headers = LRC_HEADER.findall(source) if format == "lrc" else []
    lines = [header for header in headers if not header.lower().startswith("[offset:")]
    for cue in sorted(cues, key=_start):
        text = one_line(cue_text.shown_text(cue.markup))
        text = re.sub(r"[\[<](?=\d+:\d)", "\\g<0>\N{WORD JOINER}", text)  # or it would be a time
        lines.append(f"[{karaoke.lrc_clock(cue.start)}]{karaoke.lrc_karaoke(text, cue)}")
    return "".join(f"{line}\n" for line in lines)


def _move_along(others: list["SSAEvent"], events: list["SSAEvent"], cues: list[Subtitle]) -> None:
    """Moves drawings and comments as the `events` around them are about to move to their `cues`."""
    old, new = [x.start for x in events], [1000 * x.start for x in cues]
    for other, start in zip(others, shifted([x.start for x in others], old, new), strict=True):
        other.shift(ms=10 * round(max(0, start) / 10) - other.start)


def _subtitles(aligned: AlignedRecording, line_length: int) -> tuple[list[Subtitle], str, str]:
    """The cues and, if they are the transcript's own, its format and its whole file."""
    for utterance in aligned.utterances[:1]:
        if (transcript := utterance.utterance.transcript) and transcript.cues:
            cues = retimed(utterance, transcript.cues, aligned.duration)
            return cues, transcript.subtitle_format, transcript.subtitle_file
    return composed(aligned, line_length), "", ""


def _rewritten(
    source: str, cues: list[Subtitle], point: str, text: Callable[[str, Subtitle], str]
) -> str:
    parts, at = [], 0
    for (timing, first, last), cue in zip(timed_blocks(source), cues, strict=True):
        parts += [source[at : timing.start("times")], _times(cue, point)]
        parts += [source[timing.end("times") : first], text(source[first:last], cue)]
        at = last
    return "".join(parts) + source[at:]


def _times(cue: Subtitle, point: str) -> str:
    return f"{clock(cue.start, point)} --> {clock(cue.end, point)}"


def _start(cue: Subtitle) -> float:
    return cue.start


def _filled(text: str) -> str:
    """An empty line would end the cue."""
    return "\n".join(line for line in text.split("\n") if line.strip())


def _actor(cue: Subtitle) -> str:
    speakers = [speaker for speaker, _ in cue_text.voices(cue.markup) if speaker]
    return " & ".join(speakers).replace(",", ";")  # a comma would end the field
