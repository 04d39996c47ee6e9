"""A folder of any depth, with transcripts beside the audio or listed in manifests."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from aligncli.corpus.layouts import manifest
from aligncli.corpus.layouts.ids import STATE_FOLDER
from aligncli.corpus.layouts.reader import RecordingReader, untranscribed
from aligncli.corpus.layouts.sidecars import Siblings
from aligncli.corpus.records import Failure, Input
from aligncli.errors import InputError

STANDARD_MANIFESTS = ("validated.tsv", "metadata.csv", "metadata.jsonl")
SET_ASIDE = ("invalidated.tsv", "other.tsv")  # Common Voice's clips that are not to be used
OUR_SUMMARIES = ("report.csv", "durations.jsonl", "kept.jsonl", "dropped.csv")
_SIGNATURE, _HEADER_BYTES = b"aligncli ", 128  # the WAV files that we write name their software


class _Level(NamedTuple):
    prefix: str  # of the ids in it
    files: Siblings
    manifests: list[str]  # those with a standard name
    folders: list[str]  # still to be walked, unless the list is cleared


def read_folder(root: Path, reader: RecordingReader) -> Iterator[Input]:
    names = sorted(path.name for path in root.iterdir() if not path.name.startswith("."))
    if listed := _read_standard_manifest(root, names, reader):
        return listed
    manifests = [name for name in names if name.lower().endswith(manifest.SUFFIXES)]
    if (root / STATE_FOLDER).exists():  # the corpus is its own output folder
        manifests = [name for name in manifests if name not in OUR_SUMMARIES]
    if manifests and not any(files.has_transcribed_audio for files in _all_siblings(root)):
        readable, problem = [], None
        for name in manifests:
            try:
                readable.append(manifest.read_rows(root / name))
            except manifest.NotAManifest as error:
                problem = problem or (error if name.lower() in STANDARD_MANIFESTS else None)
        if readable:
            entries = [entry for entries in readable for entry in entries]
            return _with_unlisted(root, manifest.recordings(root, entries, reader), reader)
        if problem:
            raise problem
    return _paired(root, reader)


def _read_standard_manifest(
    folder: Path, names: list[str], reader: RecordingReader
) -> Iterator[Input] | None:
    for standard in STANDARD_MANIFESTS:
        if found := [name for name in names if name.lower() == standard]:
            with suppress(manifest.NotAManifest):  # it may only describe the speakers
                inputs = manifest.read_manifest(folder / found[0], reader)
                return _with_unlisted(folder, inputs, reader)
    return None


def _paired(root: Path, reader: RecordingReader) -> Iterator[Input]:
    for level in _walk(root):
        if isinstance(level, Failure):
            yield level
        elif level.prefix and level.manifests and (listed := _read_split(level, reader)):
            level.folders.clear()
            yield from (_prefixed(input, level.prefix) for input in listed)
        else:
            yield from level.files.read(level.prefix, Path(level.prefix).name or None, reader)


def _read_split(level: _Level, reader: RecordingReader) -> Iterator[Input] | None:
    """A folder with a manifest of its own, such as Hugging Face's `train/metadata.csv`."""
    below = list(_all_siblings(level.files.folder, level.files.in_output))
    if any(x.has_transcribed_audio for x in below) or not any(x.audio for x in below):
        return None
    try:
        return _read_standard_manifest(level.files.folder, level.manifests, reader)
    except InputError as error:
        return iter([Failure(level.manifests[0], str(error))])


def _prefixed(input: Input, prefix: str) -> Input:
    if isinstance(input, Failure):
        return replace(input, id=prefix + input.id)
    utterances = tuple(replace(each, id=prefix + each.id) for each in input.utterances)
    return replace(input, id=prefix + input.id, utterances=utterances)


def _with_unlisted(root: Path, inputs: list[Input], reader: RecordingReader) -> Iterator[Input]:
    """A manifest's inputs, then a failure for each audio file that it leaves out."""
    yield from inputs
    accounted = {input.id for input in inputs if isinstance(input, Failure)}
    recordings = [input for input in inputs if not isinstance(input, Failure)]
    listed = {_identity(recording.audio_path) for recording in recordings}
    for name in SET_ASIDE:
        with suppress(InputError):
            accounted.update(input.id for input in manifest.read_manifest(root / name, reader))
    for level in _walk(root):
        if isinstance(level, _Level):
            for stem, names in sorted(level.files.audio.items()):
                id, paths = level.prefix + stem, [level.files.folder / name for name in names]
                if accounted.isdisjoint((id, stem)) and listed.isdisjoint(map(_identity, paths)):
                    yield untranscribed(id, paths[0])


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None


def _all_siblings(root: Path, in_output: bool = False) -> Iterator[Siblings]:
    return (level.files for level in _walk(root, in_output) if isinstance(level, _Level))


def _walk(root: Path, in_output: bool = False) -> Iterator[_Level | Failure]:
    """Each folder once, in name order, without the audio that earlier runs wrote.

    Links come last, so that a folder which can also be reached directly keeps its own name.
    """
    pending, seen = deque([(root, "", in_output)]), set()
    while pending:
        folder, prefix, in_output = pending.popleft()
        if (identity := _identity(folder)) in seen:
            continue
        seen.add(identity if identity and identity[1] else folder)  # some drives number no files
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError as error:
            yield Failure(prefix.rstrip("/"), f"cannot read {folder}: {error.strerror}")
            continue
        is_output = any(entry.name == STATE_FOLDER for entry in entries)
        in_output = in_output or (is_output and bool(prefix))
        files: list[str] = []
        folders: list[str] = []
        for entry in entries:
            if not entry.name.startswith(".") and entry.name != "__MACOSX":
                if _is_folder(entry):
                    folders.append(entry.name)
                elif not (in_output and _is_our_audio(entry)):
                    files.append(entry.name)
        manifests = [name for name in files if name.lower() in STANDARD_MANIFESTS]
        yield _Level(prefix, Siblings(folder, files, in_output or is_output), manifests, folders)
        inside = [(folder / name, f"{prefix}{name}/", in_output) for name in folders]
        pending.extend(each for each in inside if os.path.islink(each[0]))
        pending.extendleft(each for each in reversed(inside) if not os.path.islink(each[0]))


def _is_folder(entry: os.DirEntry) -> bool:
    with suppress(OSError):  # a link to itself
        return entry.is_dir()
    return False


def _is_our_audio(entry: os.DirEntry) -> bool:
    with suppress(OSError):
        if entry.name.endswith(".wav") and entry.is_file():
            with open(entry, "rb") as file:
                return _SIGNATURE in file.read(_HEADER_BYTES)
    return False
