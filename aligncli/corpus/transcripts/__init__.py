"""Transcripts without tiers: plain text, documents, subtitles and CHAT.

Every reader gives a `Transcript`: one text, with marks on whatever may not be speech.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from aligncli.corpus.transcripts import subtitles
from aligncli.corpus.transcripts.chat import parse_chat
from aligncli.corpus.transcripts.cues import join_cues
from aligncli.corpus.transcripts.documents import html_text, word_text
from aligncli.corpus.transcripts.prose import parse_prose
from aligncli.corpus.transcripts.transcript import MAX_MEGABYTES, Cue, Mark, Transcript
from aligncli.corpus.transcripts.ttml import parse_ttml
from aligncli.errors import InputError
from aligncli.files import read_text

__all__ = [
    "MAX_MEGABYTES",
    "SUBTITLE_SUFFIXES",
    "UNREADABLE_SUFFIXES",
    "Cue",
    "Mark",
    "Transcript",
    "read_transcript",
]

MAX_JSON_MEGABYTES = 200  # Whisper lists every token and word, at 30 times the size of the text
_CUE_READERS: dict[str, Callable[[str], list[Cue] | str]] = {
    "srt": subtitles.parse_srt,
    "vtt": subtitles.parse_vtt,
    "ass": partial(subtitles.parse_events, format="ass"),
    "ssa": partial(subtitles.parse_events, format="ssa"),
    "ttml": parse_ttml,
    "dfxp": parse_ttml,
    "sbv": subtitles.parse_sbv,
    "lrc": subtitles.parse_lrc,
    "json": subtitles.parse_json,
}
SUBTITLE_SUFFIXES = tuple(f".{name}" for name in _CUE_READERS if name != "json")
UNREADABLE_SUFFIXES = (".pdf", ".doc", ".rtf", ".odt", ".pages", ".trs", ".xlsx")


def read_transcript(path: Path, speaker_labels: bool = True) -> Transcript:
    """By its suffix; any that is not known means plain text. Raises `InputError`."""
    format = path.suffix.lower()[1:]
    if f".{format}" in UNREADABLE_SUFFIXES:
        raise InputError(f"cannot read {path}: save it as plain text or as .docx")
    limit = MAX_JSON_MEGABYTES if format == "json" else MAX_MEGABYTES
    source = "" if format == "docx" else read_text(path, limit)
    try:
        if format == "docx":
            source = word_text(path)
        elif format in ("html", "htm", "xhtml"):
            source = html_text(source)
        elif format == "cha":
            return parse_chat(source)
        elif format == "xml":
            format = "ttml"
        if format not in _CUE_READERS and subtitles.starts_with_cue(source):
            format = "vtt" if source.lstrip().startswith("WEBVTT") else "srt"
        content = _CUE_READERS[format](source) if format in _CUE_READERS else source
        if isinstance(content, str):
            return parse_prose(content, speaker_labels)
        if not content and source.strip():
            raise InputError("it has no cues with times")
        return join_cues(content, format, "" if format == "json" else source, speaker_labels)
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None
