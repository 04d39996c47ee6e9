"""What has been done in an output folder: a file for each shard, and a line for each recording.

A line is JSON values between tabs, from which the summaries are rebuilt, then an `Entry`, then a
checksum. A line that fails its checksum is ignored, so its recording is done again. Lines are
appended before the files that they describe appear: any file of ours on disk is known to be ours.
"""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from filelock import FileLock

from aligncli.files import atomic
from aligncli.outputs.plain import encode, json_line

SUFFIX = ".journal"
_CHECKSUM = len(b"\t01234567\n")


class Entry(NamedTuple):
    id: str
    version: int  # the highest stands, whichever shard wrote it
    corpus: str = ""  # a fingerprint of its path; empty once the recording has left it
    inputs: str = ""  # a fingerprint of audio, text, model, options and code; empty: try again
    audio: tuple[str, str] = ("", "")  # the audio file's stamp, and the digest of its content
    files: dict[str, str] = {}  # the digest of each output
    earlier: dict[str, str] = {}  # and of those that an earlier run left on disk
    stamps: dict[str, str] = {}  # an output with this stamp need not be read to know its digest
    path: str = ""  # of the audio
    text: str = ""  # a fingerprint of the transcript
    textgrid_inputs: tuple[str, str, str] = ("", "", "")  # what made it: audio, text and model
    edit: str = ""  # the digest of the edited TextGrid that the outputs were built from


class Place(NamedTuple):
    journal: Path
    offset: int
    length: int

    def read(self) -> bytes:
        with self.journal.open("rb", buffering=0) as file:
            file.seek(self.offset)
            return file.read(self.length)


def append(journal: Path, entry: Entry, values: Iterable[object] = ()) -> None:
    """From any thread or process."""
    line = encode("\t".join(json_line(value)[:-1] for value in (*values, {"entry": entry})))
    # Appending is not atomic on Windows, nor on NFS.
    with _locked(journal.with_suffix(".append")), journal.open("ab") as file:
        file.write(b"\n" + line + _checksum(line))  # the line end closes a line that was cut short


def read(folder: Path, suffix: str = SUFFIX) -> dict[str, tuple[Entry, Place]]:
    """Each recording's last entry."""
    last: dict[str, tuple[Entry, Place]] = {}
    for journal in sorted(folder.glob(f"*{suffix}")):
        offset = 0
        with journal.open("rb") as file:
            for line in file:
                if (entry := _entry(line)) and (
                    entry.id not in last or entry.version >= last[entry.id][0].version
                ):
                    last[entry.id] = entry, Place(journal, offset, len(line))
                offset += len(line)
    return last


def values(line: Place) -> Iterator[tuple[bytes, Place]]:
    """The values that were appended with an entry, each as JSON and with its own place."""
    offset, content = line.offset, line.read()
    for value in content[: content.rfind(b'{"entry": [')].split(b"\t")[:-1]:
        yield value, Place(line.journal, offset, len(value))
        offset += len(value) + 1


def is_at(entry: Entry, line: Place) -> bool:
    """Whether the entry is still there: another shard may have compacted its journal."""
    return _entry(line.read()) == entry


def compact(journal: Path, standing: Iterable[Place]) -> None:
    """Drop the lines that later ones have replaced, once they take up half of the file."""
    lines = [place for place in standing if place.journal == journal]
    if journal.exists() and sum(line.length for line in lines) < journal.stat().st_size / 2:
        with atomic(journal) as partial, partial.open("wb") as file:
            file.writelines(line.read() for line in lines)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """`FileLock` polls, and even when free it adds a fortieth to the time for a sentence."""
    if sys.platform == "win32":
        with FileLock(path).acquire(poll_interval=0.001):
            yield
    else:
        import fcntl

        with path.open("ab", buffering=0) as file:
            with suppress(OSError):  # some cluster file systems have no locks, and need none
                fcntl.flock(file, fcntl.LOCK_EX)
            yield


def _checksum(content: bytes) -> bytes:
    return b"\t%08x\n" % crc32(content)


def _entry(line: bytes) -> Entry | None:
    if len(line) <= _CHECKSUM:
        return None
    if line.endswith(b"]}\n"):
        return _entry_of_first_release(line)
    content = line[:-_CHECKSUM]
    if not line.endswith(_checksum(content)):
        return None
    return Entry(*json.loads(content[content.rfind(b"\t") + 1 :].decode())["entry"])


def _entry_of_first_release(line: bytes) -> Entry | None:
    """0.1.0 wrote no checksum, and gave the audio's path only in each utterance's durations."""
    try:
        *others, last = map(json.loads, line.split(b"\t"))
        id, version, corpus, inputs, (stamp, audio), files, earlier = last["entry"]
        path = ""
        for (row, _), durations in zip(others[::2], others[1::2], strict=True):
            _, status, _, _, _, _ = row
            path = path if status == "failed" else durations["audio_filepath"]
        entry = Entry(str(id), int(version), corpus, inputs, (stamp, audio), {**files}, {**earlier})
    except (ValueError, TypeError, KeyError):
        return None
    return entry._replace(path=path, textgrid_inputs=(audio, "", ""))
