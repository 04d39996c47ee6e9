"""What has been done in an output folder: a file for each shard, and a line for each recording.

A line is JSON values between tabs: each utterance's report row and durations, and last an
`Entry`, so that a line that was cut short has none. Lines are appended, by any process, before
the files that they describe are written: any file of ours on disk is then known to be ours.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from aligncli.files import atomic
from aligncli.outputs.plain import encode, json_line

SUFFIX = ".journal"


class Entry(NamedTuple):
    id: str
    version: int  # the highest stands, whichever shard wrote it
    corpus: str = ""  # a fingerprint of its path; empty once the recording has left it
    inputs: str = ""  # a fingerprint of audio, text, model and options; empty: try again
    audio: tuple[str, str] = ("", "")  # fingerprints of the file's size and times, and its content
    files: dict[str, str] = {}  # the fingerprint of each output
    earlier: dict[str, str] = {}  # and of those that an earlier run left on disk


class Place(NamedTuple):
    journal: Path
    offset: int
    length: int

    def read(self) -> bytes:
        with self.journal.open("rb", buffering=0) as file:
            file.seek(self.offset)
            return file.read(self.length)


def append(journal: Path, entry: Entry, values: Iterable[object] = ()) -> None:
    line = "\t".join(json_line(value)[:-1] for value in (*values, {"entry": entry}))
    with journal.open("ab") as file:
        file.write(encode(f"\n{line}\n"))  # the first line end closes a line that was cut short


def read(folder: Path) -> dict[str, tuple[Entry, Place]]:
    """Each recording's last entry."""
    last: dict[str, tuple[Entry, Place]] = {}
    for journal in sorted(folder.glob(f"*{SUFFIX}")):
        for entry, place in _entries(journal):
            if entry.id not in last or entry.version >= last[entry.id][0].version:
                last[entry.id] = entry, place
    return last


def values(line: Place) -> Iterator[tuple[bytes, Place]]:
    """The values that were appended with an entry, each as JSON and with its own place."""
    offset = line.offset
    for value in line.read().split(b"\t")[:-1]:
        yield value, Place(line.journal, offset, len(value))
        offset += len(value) + 1


def compact(journal: Path, standing: Iterable[Place]) -> None:
    """Drop the lines that later ones have replaced, once they take up half of the file."""
    lines = [place for place in standing if place.journal == journal]
    if journal.exists() and sum(line.length for line in lines) < journal.stat().st_size / 2:
        with atomic(journal) as partial, partial.open("wb") as file:
            file.writelines(line.read() for line in lines)


def _entries(journal: Path) -> Iterator[tuple[Entry, Place]]:
    offset = 0
    with journal.open("rb") as file:
        for line in file:
            if line.endswith(b"]}\n"):
                try:
                    entry = Entry(*json.loads(line[line.rfind(b"\t") + 1 :])["entry"])
                except (ValueError, TypeError, KeyError):
                    pass  # cut short or damaged: its recording will be done again
                else:
                    yield entry, Place(journal, offset, len(line))
            offset += len(line)
