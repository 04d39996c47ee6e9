"""A worker's part of a run: aligns recordings, applies edits, and writes and journals the files."""

import os
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from aligncli.corpus import Recording
from aligncli.corpus.layouts.ids import STATE_FOLDER
from aligncli.errors import InputError
from aligncli.files import fingerprint
from aligncli.outputs.aligned import AlignedRecording
from aligncli.runs import fingerprints, journal
from aligncli.runs.aligning import Pipeline
from aligncli.runs.command_outputs import Outputs
from aligncli.runs.edits import EditedTextGrid, with_edit
from aligncli.runs.journal import Entry
from aligncli.runs.loop import Done, RunFailure
from aligncli.runs.own_files import TEXTGRID, OwnFiles, kept_as_edited, naming_bad_paths
from aligncli.runs.shards import Shard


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
        self.files = OwnFiles(self.root, self.overwrite, self.outputs.makes_clips)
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

    def audio_path(self, recording: Recording) -> str:
        return os.path.join(self._cwd, recording.audio_path)  # noqa: PTH118 (a Path is slow to make)

    def snapshot(self, recording: Recording, entry: Entry) -> Snapshot:
        path = self.audio_path(recording)
        audio = fingerprints.of_audio(recording.audio_path, entry.audio)
        parts = fingerprints.details(recording), self.pipeline.fingerprint(recording)
        return Snapshot(
            path, audio, fingerprint(self._settings, self._names_audio and path, audio[1], parts)
        )

    def _conclude(
        self, recording: Recording, aligned: AlignedRecording, inputs: Snapshot | None
    ) -> Done:
        setback = next((x for x in aligned.failures if isinstance(x, RunFailure)), None)
        if setback and self.entry(recording.id).text:  # keep its earlier, complete outputs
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
        if not (found := self.files.edit_digest(entry)):
            return None
        then, now = entry.textgrid_inputs, self._made_from(recording, inputs)
        return EditedTextGrid(
            self.root / (recording.id + TEXTGRID),
            found,
            same_audio=then[0] in ("", now[0]),
            same_text=then[1] == now[1],
            same_model=then[2] == now[2],
            pause_label=self.outputs.pause_label,
        )

    def _made_from(self, recording: Recording, inputs: Snapshot) -> tuple[str, str, str]:
        model = fingerprint(fingerprints.of_code(), self.pipeline.source.fingerprint(recording))
        return inputs.audio[1], fingerprints.of_text(recording), model

    def _save(
        self,
        recording: Recording,
        inputs: Snapshot | None,
        edit: str,
        messages: list[str],
        aligned: AlignedRecording,
    ) -> Mapping[str, float]:
        before, textgrid = self.entry(recording.id), recording.id + TEXTGRID
        rendered = self.outputs.render(aligned)
        # An edited TextGrid must never be taken for ours, even if we would write just the same.
        contents = (x for x in rendered.files if not (edit and x[0] == textgrid))
        with naming_bad_paths(), ExitStack() as renames:
            unedited = self.files.unedited(before)
            earlier = before.earlier | before.files | unedited
            files, stamps = self.files.stage(contents, earlier, self._read_for(recording), renames)
            if not inputs or self._has_changed(recording, inputs):
                raise InputError(f"{recording.audio_path} changed during the run: run it again")
            if self.outputs.makes_clips:
                for name in unedited.keys() - files.keys():
                    (self.root / name).unlink()
                    del earlier[name]
            made_from = self._made_from(recording, inputs)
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
        messages += [kept_as_edited(self.root / name) for name in files if name not in stamps]
        return rendered.counts

    def _read_for(self, recording: Recording) -> list[Path | None]:
        own = recording.audio_path, recording.transcript_path
        return [*own, *self.pipeline.source.files(recording), *self.read_files]

    @staticmethod
    def _has_changed(recording: Recording, inputs: Snapshot) -> bool:
        try:
            return fingerprints.of_audio(recording.audio_path, inputs.audio)[1] != inputs.audio[1]
        except OSError:
            return True
