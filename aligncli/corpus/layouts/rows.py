"""What one row of a manifest says, be it a JSON object or a line of a table."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from aligncli.corpus.audio import AUDIO_SUFFIXES
from aligncli.corpus.layouts.sidecars import MAX_MEGABYTES
from aligncli.errors import InputError
from aligncli.files import read_text

Fields = Mapping[str, Any]

# In order of preference, and without case, spaces or punctuation.
PATH_KEYS = (
    *("audiofilepath", "audiofilename", "audiopath", "audiofile", "wavfilename", "wavpath"),
    *("path", "filepath", "filename", "file", "audio", "wav", "recording", "clip"),
)
TEXT_KEYS = (
    *("normalizedtext", "normalisedtext", "normalizedtranscription", "textnormalized"),
    *("text", "sentence", "transcript", "transcription", "textfilepath"),
)
SPEAKER_KEYS = ("speaker", "speakerid", "speakername", "clientid")
LANGUAGE_KEYS = ("language", "locale", "lang", "languagecode")
START_KEYS = ("offset", "start", "starttime", "begin", "begintime")
END_KEYS = ("end", "endtime")
AUDIO_FOLDERS = ("clips", "wavs", "wav", "audio")


class Row(NamedTuple):
    audio: Path
    name: str | None  # the audio's own id, if the manifest named it and did not give its path
    id: str | None
    text: str | tuple[str, ...] | None  # None: the transcript is beside the audio
    speaker: str | None
    offset: float | None
    duration: float | None
    language: str | None


@lru_cache(256)
def key_of(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def parse_row(fields: Fields, base: Path) -> Row:
    id, path = _string(fields, ["id"]), _string(fields, PATH_KEYS)
    if not (named := path or id):
        raise InputError("it names no audio file: audio_filepath or path is missing")
    audio, name = find_audio(named, base)
    if not path and (os.path.isabs(named) or named.lower().endswith(AUDIO_SUFFIXES)):
        id = None
    offset, end = _seconds(fields, START_KEYS), _seconds(fields, END_KEYS)
    duration = _seconds(fields, ["duration"]) if end is None else end - (offset or 0)
    if end is not None and end <= (offset or 0):
        raise InputError(f"it ends at {end:g} s, which is not after its start")
    speaker, language = _string(fields, SPEAKER_KEYS), _string(fields, LANGUAGE_KEYS)
    return Row(audio, name, id, _text(fields, base), speaker, offset, duration or None, language)


def label(fields: Fields) -> str | None:
    """What to call a row that is at fault."""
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


def _text(fields: Fields, base: Path) -> str | tuple[str, ...] | None:
    if (tokens := fields.get("tokens")) not in (None, "", []):
        if isinstance(tokens, list) and all(isinstance(token, str) for token in tokens):
            return tuple(map(_valid, tokens))
        if not _string(fields, TEXT_KEYS):
            raise InputError("tokens must be a list of strings")
    if text := _string(fields, TEXT_KEYS[:-1]):
        return text
    if path := _string(fields, TEXT_KEYS[-1:]):
        return read_text(base / path, MAX_MEGABYTES).strip()
    return "" if any(key in fields for key in (*TEXT_KEYS, "tokens")) else None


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


def _seconds(fields: Fields, keys: Iterable[str]) -> float | None:
    """`62.5`, `62,5` or `1:02.5`."""
    if (text := _string(fields, keys)) is None:
        return None
    try:
        parts = [float(part) for part in text.replace(",", ".").split(":", 2)]
    except ValueError:
        parts = [math.nan]
    if not all(0 <= part < 1e12 for part in parts):
        raise InputError(f"{text[:40]!r} is not a time in seconds")
    return sum(part * 60**at for at, part in enumerate(reversed(parts)))
