"""A folder of any depth, with transcripts beside the audio or a manifest at the top."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aligncli.corpus.layouts import manifest
from aligncli.corpus.layouts.ids import STATE_FOLDER
from aligncli.corpus.layouts.sidecars import Siblings, transcribed
from aligncli.corpus.records import Failure, Input
from aligncli.errors import InputError

STANDARD_MANIFESTS = ("validated.tsv", "metadata.csv", "metadata.jsonl")
SET_ASIDE = ("invalidated.tsv", "other.tsv")  # Common Voice's clips that are not to be used
OUR_SUMMARIES = ("report.csv", "durations.jsonl")


class _Level(NamedTuple):
    prefix: str  # of the ids in it
    files: Siblings


def read_folder(root: Path) -> Iterator[Input]:
    names = sorted(path.name for path in root.iterdir() if not path.name.startswith("."))
    manifests = [name for name in names if name.lower().endswith(manifest.SUFFIXES)]
    if (root / STATE_FOLDER).exists():  # the corpus is its own output folder
        manifests = [name for name in manifests if name not in OUR_SUMMARIES]
    for name in STANDARD_MANIFESTS:
        if found := [each for each in manifests if each.lower() == name]:
            with suppress(manifest.NotAManifest):  # it may only describe the speakers
                return _listed(root, manifest.read_manifest(root / found[0]))
    levels = (level for level in _walk(root) if isinstance(level, _Level))
    if manifests and not any(level.files.has_transcribed_audio for level in levels):
        readable, problem = [], None
        for name in manifests:
            try:
                readable.append(manifest.read_rows(root / name))
            except manifest.NotAManifest as error:
                problem = problem or (error if name.lower() in STANDARD_MANIFESTS else None)
        if readable:
            return _listed(root, manifest.recordings(root, [r for rows in readable for r in rows]))
        if problem:
            raise problem
    return _paired(root)


def _paired(root: Path) -> Iterator[Input]:
    for level in _walk(root):
        if isinstance(level, Failure):
            yield level
        else:
            yield from level.files.read(level.prefix, Path(level.prefix).name or None)


def _listed(root: Path, inputs: list[Input]) -> Iterator[Input]:
    """A manifest's inputs, then the audio that it leaves out."""
    yield from inputs
    accounted = {input.id for input in inputs if isinstance(input, Failure)}
    recordings = [input for input in inputs if not isinstance(input, Failure)]
    listed = {_identity(recording.audio_path) for recording in recordings}
    for name in SET_ASIDE:
        with suppress(InputError):
            accounted.update(input.id for input in manifest.read_manifest(root / name))
    for level in _walk(root):
        if isinstance(level, _Level):
            for stem, names in sorted(level.files.audio.items()):
                id, paths = level.prefix + stem, [level.files.folder / name for name in names]
                if accounted.isdisjoint((id, stem)) and listed.isdisjoint(map(_identity, paths)):
                    yield transcribed(id, paths[0], None, None)


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None


def _walk(root: Path) -> Iterator[_Level | Failure]:
    """In name order, through links, and past the output of earlier runs."""
    pending: list[tuple[Path, str, frozenset]] = [(root, "", frozenset())]
    while pending:
        folder, prefix, above = pending.pop()
        if (identity := _identity(folder)) in above:
            continue
        files: list[str] = []
        folders: list[str] = []
        try:
            if prefix and (folder / STATE_FOLDER).exists():
                continue
            with os.scandir(folder) as entries:
                for entry in entries:
                    if not entry.name.startswith(".") and entry.name != "__MACOSX":
                        (folders if _is_folder(entry) else files).append(entry.name)
        except OSError as error:
            yield Failure(prefix.rstrip("/"), f"cannot read {folder}: {error.strerror}")
            continue
        yield _Level(prefix, Siblings(folder, sorted(files)))
        inside = above | {identity}
        pending += [(folder / n, f"{prefix}{n}/", inside) for n in sorted(folders, reverse=True)]


def _is_folder(entry: os.DirEntry) -> bool:
    with suppress(OSError):  # a link to itself
        return entry.is_dir()
    return False
