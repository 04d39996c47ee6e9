"""Short strings that change whenever something that shaped a result does."""

import os
from dataclasses import fields
from functools import cache, lru_cache
from operator import attrgetter
from pathlib import Path

from aligncli.corpus import Recording, Utterance
from aligncli.files import digest_file, fingerprint

# Paths are left out, so that a corpus can be moved. A new field is covered without being named.
_PLACES = ("audio_path", "transcript_path", "utterances")
_RECORDING, _UTTERANCE = (
    attrgetter(*(field.name for field in fields(record) if field.name not in _PLACES))
    for record in (Recording, Utterance)
)


@cache
def of_code() -> str:
    """Of this package's source, since an installation from git keeps one version number."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return fingerprint(*map(digest_file, sources))


def of_text(recording: Recording) -> str:
    return fingerprint(*[(x.text, x.offset, x.duration) for x in recording.utterances])


def details(recording: Recording) -> object:
    """All that the corpus says about a recording, as a value for `fingerprint`."""
    tiers = recording.tiers_path
    return (
        _RECORDING(recording),
        *map(_UTTERANCE, recording.utterances),
        tiers and digest_file(tiers),
    )


def of_audio(path: Path, known: tuple[str, str]) -> tuple[str, str]:
    """The file's stamp and digest. It is read only if its stamp is not the known one."""
    status = path.stat()
    # Tools that replace a file often restore its mtime, but they cannot restore its ctime.
    found = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return found, known[1] if found == known[0] else _digest_audio(path, found)


def stamp(path: str | Path) -> str:
    """A file's size and time of change, which a rename keeps. Empty if there is no file."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path is slow to make)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


@lru_cache(maxsize=64)  # a manifest may cut one long file into thousands of recordings
def _digest_audio(path: Path, stamp: str) -> str:
    return digest_file(path) or ""
