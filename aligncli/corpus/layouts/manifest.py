"""Manifests: a row for each utterance, in a file or on standard input."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from aligncli.corpus.layouts.ids import duplicate
from aligncli.corpus.layouts.reader import RecordingReader, untranscribed
from aligncli.corpus.layouts.rows import (
    JSON_KEY,
    PATH_KEYS,
    Fields,
    ManifestRow,
    key_of,
    label,
    parse_row,
)
from aligncli.corpus.layouts.sidecars import read_beside
from aligncli.corpus.layouts.tables import parse_table
from aligncli.corpus.records import Failure, Input, Recording, Utterance
from aligncli.corpus.transcripts import MAX_MEGABYTES
from aligncli.errors import InputError
from aligncli.files import decode, read_text

SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
# Manifests round their durations, which must not cost a file its last frames.
SLACK_WITHOUT_OFFSET, SLACK_WITH_OFFSET = 1.0, 0.01

Entry = tuple[Path, int, ManifestRow] | Failure  # a row with its manifest and line number


class NotAManifest(InputError):
    """The file lists no recordings."""


def read_manifest(path: Path, reader: RecordingReader) -> list[Input]:
    return recordings(path.parent, read_rows(path), reader)


def read_rows(path: Path) -> list[Entry]:
    text = read_text(path)
    rows = _parse_json(text) or parse_table(text, path.parent)
    entries = [_entry(fields, path, number) for number, fields in rows or ()]
    if rows is None:
        raise NotAManifest(
            f"{path} is not a manifest: it needs JSON lines with audio_filepath and text, a header "
            "with the columns path and text, or lines of id|text"
        )
    return entries


def recordings(base: Path, entries: list[Entry], reader: RecordingReader) -> list[Input]:
    rows = [entry[2] for entry in entries if not isinstance(entry, Failure)]
    root = _absolute(base)
    outside = {
        folder for row in rows if not (folder := _absolute(row.audio.parent)).startswith(root)
    }
    roots = [root, _absolute(Path(os.path.commonpath(outside)))] if outside else [root]
    ids = [None if isinstance(entry, Failure) else _id(entry[2], roots) for entry in entries]
    counts = Counter(ids)
    inputs: list[Input] = []
    for id, entry in zip(ids, entries, strict=True):
        if isinstance(entry, Failure):
            inputs.append(entry)
        elif id and counts[id] == 1:
            inputs.append(_recording(id, entry[2], entry[0], reader))
        else:
            inputs.append(duplicate(str(id), f"line {entry[1]} of {entry[0]}", counts[id]))
    return inputs


def read_stream(stream: BinaryIO, reader: RecordingReader) -> Iterator[Input]:
    """Yields each line's input before it waits for the next."""
    root, limit = _absolute(Path()), MAX_MEGABYTES * 10**6
    owners: dict[str, str] = {}  # the folder of the first file that had each bare name
    for number, line in enumerate(iter(lambda: stream.readline(limit), b""), 1):
        try:
            if len(line) == limit:
                while line and not line.endswith(b"\n"):
                    line = stream.readline(limit)
                raise InputError(f"it is longer than the limit of {MAX_MEGABYTES} MB")
            if not (text := decode(line)).strip():
                continue
            fields = _parse_object(text)
        except InputError as error:
            fields = error
        entry = _entry(fields, Path("standard input"), number)
        if isinstance(entry, Failure):
            yield entry
            continue
        folder = _absolute(entry[2].audio.parent)
        first = folder.startswith(root) or owners.setdefault(entry[2].audio.stem, folder) == folder
        yield _recording(_id(entry[2], [root, folder if first else os.sep]), entry[2], None, reader)


def _parse_json(text: str) -> Iterator[tuple[int, Fields | InputError]] | None:
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if text.lstrip().startswith("[") or (lines and lines[0][1].strip() == "{"):
        with suppress(ValueError, RecursionError):  # one document: a list, or indented
            document = json.loads(text)
            items = document if isinstance(document, list) else [document]
            lines = [(n, json.dumps(item)) for n, item in enumerate(items, 1)]
    heading = (_parse_object(line) for _, line in lines[:30])
    if not any(isinstance(row, dict) and row.keys() & PATH_KEYS for row in heading):
        return None
    if "{" not in lines[0][1]:  # a title
        del lines[0]
    return ((number, _parse_object(line)) for number, line in lines)


def _parse_object(line: str) -> Fields | InputError:
    try:
        fields = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        return InputError(f"it is not valid JSON ({getattr(error, 'msg', 'too large')})")
    if not isinstance(fields, dict):
        return InputError("it is not a JSON object")
    return {key_of(key): value for key, value in fields.items()} | {JSON_KEY: line.strip()}


def _entry(fields: Fields | InputError, source: Path, number: int) -> Entry:
    try:
        if isinstance(fields, InputError):
            raise fields
        return source, number, parse_row(fields, source.parent)
    except InputError as error:
        id = None if isinstance(fields, InputError) else label(fields)
        return Failure(id or f"line {number}", f"{error} (line {number} of {source})")


def _absolute(folder: Path) -> str:
    return os.path.join(os.path.abspath(folder), "")


def _id(row: ManifestRow, roots: list[str]) -> str:
    """The row's own, or its audio's path under the first root that has it, and its offset."""
    if row.id:
        return row.id
    path = os.path.abspath(row.audio.with_suffix(""))
    under = next((path.removeprefix(root) for root in roots if path.startswith(root)), path)
    name = row.name or under.replace(os.sep, "/")
    return f"{name}_{round(row.offset * 1000):08d}" if row.offset else name


def _recording(id: str, row: ManifestRow, manifest: Path | None, reader: RecordingReader) -> Input:
    slack = SLACK_WITHOUT_OFFSET if row.offset is None else SLACK_WITH_OFFSET
    offset, duration, language = row.offset or 0.0, row.duration, row.language
    if row.text:
        utterance = Utterance(
            id, row.audio, row.text, row.speaker, offset, duration, None, slack, language
        )
        return Recording(id, row.audio, (utterance,), manifest, row=row.json)
    if row.text is not None:
        return Failure(id, f"the transcript of {row.audio} is empty", row.audio)
    if row.transcript:
        input = reader.from_file(id, row.audio, row.transcript, row.speaker)
    else:  # what lies beside the audio is for all of it
        input = (
            untranscribed(id, row.audio)
            if offset
            else read_beside(id, row.audio, row.speaker, reader)
        )
    if isinstance(input, Failure):
        return input
    if input.speakers and offset:
        return Failure(id, f"{row.transcript} has times of its own, so its row can have no start")
    utterances = [replace(each, language=language) for each in input.utterances]
    if row.transcript and not input.speakers:
        utterances = [replace(utterances[0], offset=offset, duration=duration, slack=slack)]
    return replace(input, utterances=tuple(utterances), row=row.json)
