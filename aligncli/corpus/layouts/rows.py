"""Parses one row of a manifest, which is a JSON object or a line of a table."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from aligncli.corpus.audio import AUDIO_SUFFIXES
from aligncli.corpus.layouts.reader import TRANSCRIPT_SUFFIXES
from aligncli.errors import InputError

Fields = Mapping[str, Any]

# In order of preference, and without case, spaces or punctuation.
PATH_KEYS = (
    *("audiofilepath", "audiofilename", "audiopath", "audiofile", "wavfilename", "wavpath"),
    *("path", "filepath", "filename", "file", "audio", "wav", "recording", "clip"),
)
TEXT_KEYS = (
    *("normalizedtext", "normalisedtext", "normalizedtranscription", "textnormalized"),
    *("text", "sentence", "transcript", "transcription"),
)
TRANSCRIPT_KEYS = (
    *("textfilepath", "textpath", "textfile", "transcriptfilepath", "transcriptpath"),
    *("transcriptfile", "subtitles"),
)
SPEAKER_KEYS = ("speaker", "speakerid", "speakername", "clientid")
LANGUAGE_KEYS = ("language", "locale", "lang", "languagecode")
START_KEYS = ("offset", "start", "begin", "onset", "tmin", "xmin")
END_KEYS = ("end", "stop", "finish", "tmax", "xmax")
DURATION_KEYS = ("duration", "dur")
JSON_KEY = "{}"  # holds the row as it was written; no heading becomes this key
AUDIO_FOLDERS = ("clips", "wavs", "wav", "audio")
_TIME_HEADING = re.compile(
    rf"(?:segment|seg|clip)?(?P<key>{'|'.join(START_KEYS + END_KEYS + DURATION_KEYS)})"
    r"(?:time(?:stamp|code)?|ts|tc)?(?:in)?(?:s|secs?|seconds?|ssmsec|(?:hh?)?mmss(?:ms+|s*)"
    r"|(?P<ms>ms|msecs?|millis|milliseconds?)|(?P<other>samples?|frames?|mins?|minutes?|hours?))?"
)


class ManifestRow(NamedTuple):
    audio: Path
    name: str | None  # the audio's own id, if the manifest named it and did not give its path
    id: str | None
    text: str | tuple[str, ...] | None  # None: it is in a file
    transcript: Path | None  # that file, unless it is beside the audio
    speaker: str | None
    offset: float | None
    duration: float | None
    language: str | None
    json: str | None


@lru_cache(256)
def key_of(heading: str) -> str:
    """`Start time (s)` is `start`, and `start_ms` is `start ms`."""
    key = re.sub(r"[\W_]", "", heading.lower())
    if time := _TIME_HEADING.fullmatch(key):
        return time["key"] + (" ms" if time["ms"] else " other" if time["other"] else "")
    return key


def names_a_transcript(text: str) -> bool:
    """Such as `notes.txt`. A sentence that ends in a file's name has spaces."""
    return text.lower().endswith(TRANSCRIPT_SUFFIXES) and len(text.split()) == 1


def parse_row(fields: Fields, base: Path) -> ManifestRow:
    id, path = _string(fields, ["id"]), _string(fields, PATH_KEYS)
    if not (named := path or id):
        raise InputError("it names no audio file: audio_filepath or path is missing")
    audio, name = find_audio(named, base)
    if not path and (os.path.isabs(named) or named.lower().endswith(AUDIO_SUFFIXES)):
        id = None
    paired = "onset" in fields or "onset ms" in fields  # and then the offset is the end
    offset = _seconds(fields, START_KEYS[paired:], required=True)
    end = _seconds(fields, END_KEYS + START_KEYS[:paired], required="duration" not in fields)
    duration = _seconds(fields, DURATION_KEYS) if end is None else end - (offset or 0)
    if end is not None and end <= (offset or 0):
        raise InputError(f"it ends at {end:g} s, which is not after its start")
    speaker, language = _string(fields, SPEAKER_KEYS), _string(fields, LANGUAGE_KEYS)
    text, transcript = _text(fields), None
    file = text if isinstance(text, str) and _is_file_name(text, base) else None
    if file := file or (None if text else _string(fields, TRANSCRIPT_KEYS)):
        text, transcript = None, base / os.path.expanduser(file)
        if not os.path.isfile(transcript):
            raise InputError(f"no transcript: cannot find {file}")
    duration, json = duration or None, fields.get(JSON_KEY)
    return ManifestRow(audio, name, id, text, transcript, speaker, offset, duration, language, json)


def label(fields: Fields) -> str | None:
    """The id under which to report a row that cannot be parsed."""
    if isinstance(id := fields.get("id"), str | int) and str(id).strip():
        return str(id).strip()
    paths = [path for key in PATH_KEYS if isinstance(path := fields.get(key), str)]
    return Path(paths[0].strip()).stem or None if paths else None


def find_audio(named: str, base: Path) -> tuple[Path, str | None]:
    """The file, and its id if it lies where the layout keeps its audio."""
    path = os.path.expanduser(named)
    stem, suffix = os.path.splitext(path)
    known = suffix.lower() in AUDIO_SUFFIXES
    for spelt in dict.fromkeys([path, path.replace("\\", "/")]):
        for ending in ("",) if known else (*AUDIO_SUFFIXES[:6], "", ".WAV", *AUDIO_SUFFIXES[6:]):
            for folder in ("", *AUDIO_FOLDERS):
                if os.path.isfile(found := os.path.join(base, folder, spelt + ending)):
                    return Path(found), (stem if known else path) if folder else None
            if os.path.isfile(spelt + ending):
                return Path(spelt + ending), None
    raise InputError(f"no audio: cannot find {named}")


def _is_file_name(text: str, base: Path) -> bool:
    return names_a_transcript(text) or (
        text.lower().endswith(TRANSCRIPT_SUFFIXES) and os.path.isfile(base / text)
    )


def _text(fields: Fields) -> str | tuple[str, ...] | None:
    if (tokens := fields.get("tokens")) not in (None, "", []):
        if isinstance(tokens, list) and all(isinstance(token, str) for token in tokens):
            return tuple(map(_valid, tokens))
        if not _string(fields, TEXT_KEYS):
            raise InputError("tokens must be a list of strings")
    if text := _string(fields, TEXT_KEYS):
        return text
    return "" if any(key in fields for key in (*TEXT_KEYS, *TRANSCRIPT_KEYS, "tokens")) else None


def _string(fields: Fields, keys: Iterable[str]) -> str | None:
    for key in keys:
        if (value := fields.get(key)) is not None:
            if isinstance(value, bool) or not isinstance(value, str | int | float):
                raise InputError(f"its {key} must be a string")
            if text := str(value).strip():
                return _valid(text)
    return None


def _valid(text: str) -> str:
    if re.search(r"[\0\ud800-\udfff]", text):
        raise InputError("it has a NUL character, or is not valid Unicode")
    return text


def _seconds(fields: Fields, keys: tuple[str, ...], required: bool = False) -> float | None:
    """`62.5`, `62,5` or `1:02.5`. A `required` time is not ignored for being in another unit."""
    unit, text = 1.0, _string(fields, keys)
    if text is None:
        unit, text = 0.001, _string(fields, (f"{key} ms" for key in keys))
    if text is None:
        if required and (other := [key for key in keys if _string(fields, [f"{key} other"])]):
            raise InputError(f"its {other[0]} is in a unit that is not read: give seconds or ms")
        return None
    try:
        parts = [float(part) for part in text.replace(",", ".").split(":", 2)]
    except ValueError:
        parts = [math.nan]
    if not all(0 <= part < 1e12 for part in parts):
        raise InputError(f"{text[:40]!r} is not a time in seconds")
    return unit * sum(part * 60**at for at, part in enumerate(reversed(parts)))
