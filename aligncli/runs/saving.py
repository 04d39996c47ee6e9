"""Aligns recordings into an output folder, without replacing anything that is not ours."""

import errno
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from aligncli.corpus import Failure, Recording
from aligncli.corpus.layouts.ids import STATE_FOLDER
from aligncli.errors import InputError
from aligncli.files import atomic, digest, digest_file, fingerprint
from aligncli.outputs.aligned import AlignedRecording
from aligncli.runs import fingerprints, journal
from aligncli.runs.aligning import Pipeline
from aligncli.runs.edits import EditedTextGrid, with_edit
from aligncli.runs.journal import Entry, Place
from aligncli.runs.loop import Done, RunFailure
from aligncli.runs.shards import Shard

_BAD_NAME = (errno.ENAMETOOLONG, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.EINVAL)
_TEXTGRID = ".TextGrid"


class Rendered(NamedTuple):
    files: Iterable[tuple[str, bytes]]  # by path under the folder; made one at a time if large
    values: list[object]  # for the journal, which gives them back to `summarise`
    counts: Mapping[str, float] = {}  # added up over the run


class Outputs(Protocol):
    """What a command puts into its folder. Its repr must show every setting that shapes that."""

    @property
    def journal_suffix(self) -> str: ...

    @property
    def summaries(self) -> Mapping[str, bytes | None]:
        """The files that every run rebuilds, and how ours begin, where that tells them apart."""

    @property
    def editable(self) -> Collection[str]:
        """Summaries that are left alone once the user has changed them."""

    @property
    def removes_earlier_files(self) -> bool:
        """Whether a recording's files that it no longer makes are deleted."""

    @property
    def names_audio(self) -> bool:
        """Whether a recording's own files hold the audio's path."""

    @property
    def pause_label(self) -> str: ...

    def render(self, aligned: AlignedRecording) -> Rendered: ...

    def failed(self, failures: Iterable[Failure]) -> list[object]:
        """The journal's values for a recording of which nothing could be used."""

    def summarise(self, root: Path, lines: Iterable[Place]) -> Mapping[str, bytes]:
        """Write `summaries`, and return the content of each of `editable`."""


class Snapshot(NamedTuple):
    """What a recording's results depend on, at one moment."""

    path: str
    audio: tuple[str, str]  # the stamp and the digest
    fingerprint: str  # of everything


@dataclass
class Saving:
    root: Path
    outputs: Outputs
    pipeline: Pipeline
    corpus: Path | None  # None: standard input
    shard: Shard = Shard()
    overwrite: bool = False
    read_files: Collection[Path] = ()  # by the whole run: a manifest, a model, a dictionary
    entries: dict[str, Entry] = field(default_factory=dict)  # as the journals had them at the start

    def __post_init__(self) -> None:
        name = f"{self.shard.number}-of-{self.shard.count}{self.outputs.journal_suffix}"
        self.journal = self.root / STATE_FOLDER / name
        self.corpus_key = fingerprint(self.corpus and self.corpus.resolve())
        self._settings = fingerprint(fingerprints.of_code(), self.outputs)
        self._names_audio, self._cwd = self.outputs.names_audio, str(Path.cwd())

    def work(self, recordings: list[Recording], threads: int) -> list[Done]:
        """Each Done's value is the recording's `Rendered.counts`."""
        before: list[Snapshot | None] = []  # taken first, since the audio may change meanwhile
        for recording in recordings:
            try:
                before.append(self.snapshot(recording, self.entry(recording.id)))
            except OSError:
                before.append(None)  # aligning it will name the cause
        aligned = self.pipeline.source.align(recordings, threads)
        return list(map(self._conclude, recordings, aligned, before))

    def entry(self, id: str) -> Entry:
        return self.entries.get(id) or Entry(id, 0)

    def is_known(self) -> bool:
        """Whether this command has written to the folder before."""
        return any(self.journal.parent.glob(f"*{self.outputs.journal_suffix}"))

    def snapshot(self, recording: Recording, entry: Entry) -> Snapshot:
        path = os.path.join(self._cwd, recording.audio_path)  # noqa: PTH118 (a Path is slow to make)
        audio = fingerprints.of_audio(recording.audio_path, entry.audio)
        parts = fingerprints.details(recording), self.pipeline.fingerprint(recording)
        return Snapshot(
            path, audio, fingerprint(self._settings, self._names_audio and path, audio[1], parts)
        )

    def is_intact(self, entry: Entry) -> bool:
        """Whether the entry's files are as a new run would leave them."""
        doubted = [
            name
            for name in entry.files
            if fingerprints.stamp(f"{self.root}/{name}") != entry.stamps.get(name)
        ]
        for name in doubted:
            found = digest_file(self.root / name)
            if found != entry.files[name] and (
                self.overwrite or found in (None, entry.earlier.get(name))
            ):
                return False
        textgrid = entry.id + _TEXTGRID
        return (textgrid in entry.files and not doubted) or self._edit_digest(entry) == entry.edit

    def unedited(self, entry: Entry) -> dict[str, str]:
        """The digests of the entry's files that are on disk just as we wrote them."""
        found = {name: digest_file(self.root / name) for name in entry.earlier | entry.files}
        return {name: x for name, x in found.items() if x and x in _our_digests(entry, name)}

    def _edit_digest(self, entry: Entry) -> str:
        """Empty unless the recording's TextGrid has been edited, and is to be kept."""
        name = entry.id + _TEXTGRID
        if self.overwrite or not any(ours := _our_digests(entry, name)):
            return ""
        found = digest_file(self.root / name)
        return found if found and found not in ours else ""

    def _conclude(
        self, recording: Recording, aligned: AlignedRecording, inputs: Snapshot | None
    ) -> Done:
        setback = next((x for x in aligned.failures if isinstance(x, RunFailure)), None)
        if setback and self.entry(recording.id).text:  # whole files must not give way to parts
            return Done.failed(recording, setback.cause)
        messages: list[str] = []
        edit = inputs and self._edit(recording, inputs)
        if inputs and edit:
            try:
                aligned = with_edit(aligned, edit)
                note = "has been edited, so the other outputs are built from it"
            except InputError as error:
                note = f"has been edited and is kept, but cannot be used: {error}"
                inputs = inputs._replace(fingerprint="")  # so that every run says so
            aligned = aligned.noting(f"Its TextGrid {note}")
            messages.append(f"{edit.path} {note}")
        save = partial(self._save, recording, inputs, edit.digest if edit else "", messages)
        done = self.pipeline.conclude(aligned, save)
        return replace(done, messages=tuple(messages)) if messages else done

    def _edit(self, recording: Recording, inputs: Snapshot) -> EditedTextGrid | None:
        entry = self.entry(recording.id)
        if not (found := self._edit_digest(entry)):
            return None
        path, (audio, text) = self.root / (recording.id + _TEXTGRID), entry.textgrid_inputs
        same = audio in ("", inputs.audio[1]), text == fingerprints.of_text(recording)
        return EditedTextGrid(path, found, *same, self.outputs.pause_label)

    def _save(
        self,
        recording: Recording,
        inputs: Snapshot | None,
        edit: str,
        messages: list[str],
        aligned: AlignedRecording,
    ) -> Mapping[str, float]:
        before, textgrid = self.entry(recording.id), recording.id + _TEXTGRID
        rendered = self.outputs.render(aligned)
        # An edited TextGrid must never be taken for ours, even if we would write just the same.
        contents = (x for x in rendered.files if not (edit and x[0] == textgrid))
        with _naming_bad_paths(), ExitStack() as renames:
            unedited = self.unedited(before)
            earlier = before.earlier | before.files | unedited
            files, stamps = self._stage(recording, contents, earlier, renames)
            if not inputs or self._has_changed(recording, inputs):
                raise InputError(f"{recording.audio_path} changed during the run: run it again")
            if self.outputs.removes_earlier_files:
                for name in unedited.keys() - files.keys():
                    (self.root / name).unlink()
                    del earlier[name]
            made_from = inputs.audio[1], fingerprints.of_text(recording)
            entry = Entry(
                id=recording.id,
                version=before.version + 1,
                corpus=self.corpus_key,
                inputs="" if aligned.failures else inputs.fingerprint,
                audio=inputs.audio,
                files=files,
                earlier=earlier,
                stamps=stamps,
                path=inputs.path,
                text=made_from[1],
                textgrid_inputs=made_from if textgrid in stamps else before.textgrid_inputs,
                edit=edit,
            )
            journal.append(self.journal, entry, rendered.values)
        messages += [
            f"{self.root / name} has been edited, so it is kept; --overwrite replaces it"
            for name in files
            if name not in stamps
        ]
        return rendered.counts

    def _stage(
        self,
        recording: Recording,
        contents: Iterable[tuple[str, bytes]],
        earlier: Mapping[str, str],
        renames: ExitStack,
    ) -> tuple[dict[str, str], dict[str, str]]:
        """Write files under hidden names, to take their places when `renames` ends.

        Returns every file's digest, and the stamps of all but those that are kept as edited.
        """
        digests, stamps = {}, {}
        for name, content in contents:
            path, digests[name] = self.root / name, digest(content)
            found = self._inspect(path, recording)
            if found == digests[name]:
                stamps[name] = fingerprints.stamp(path)
            elif found in (None, earlier.get(name)) or self.overwrite:
                stamps[name] = _write(renames.enter_context(atomic(path)), content)
            elif name not in earlier:
                raise InputError(
                    f"{path} is not one that aligncli wrote: move it, or pass --overwrite"
                )
        return digests, stamps

    def _inspect(self, path: Path, recording: Recording) -> str | None:
        """The digest of what is at an output's path, if we may write there."""
        found = digest_file(path)
        if found and is_among(path, self._read_for(recording)):
            raise InputError(f"{path} is an input, so it is not replaced: choose another OUT")
        return found

    def _read_for(self, recording: Recording) -> list[Path | None]:
        own = recording.audio_path, recording.transcript_path
        return [*own, *self.pipeline.source.files(recording), *self.read_files]

    @staticmethod
    def _has_changed(recording: Recording, inputs: Snapshot) -> bool:
        try:
            return fingerprints.of_audio(recording.audio_path, inputs.audio)[1] != inputs.audio[1]
        except OSError:
            return True


def is_among(path: Path, others: Iterable[Path | None]) -> bool:
    return path.exists() and any(x and x.exists() and path.samefile(x) for x in others)


@contextmanager
def _naming_bad_paths() -> Iterator[None]:
    """A name that cannot be written fails its recording. Any other error stops the run."""
    try:
        yield
    except OSError as error:
        if error.errno not in _BAD_NAME:
            raise
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from None


def _our_digests(entry: Entry, name: str) -> tuple[str | None, str | None]:
    return entry.files.get(name), entry.earlier.get(name)


def _write(path: Path, content: bytes) -> str:
    """Returns the file's stamp."""
    path.write_bytes(content)
    # A file system's own clock ticks so slowly that a prompt edit could leave the same stamp.
    with suppress(OSError):
        os.utime(path, ns=(time.time_ns(),) * 2)
    return fingerprints.stamp(path)
