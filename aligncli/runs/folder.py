"""An output folder that can be resumed, shared by shards and corrected by hand.

The main process decides what is left to do and records failures. Workers align and save.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from aligncli.corpus import Failure, Input, Recording
from aligncli.corpus.layouts.ids import STATE_FOLDER
from aligncli.errors import SetupError
from aligncli.outputs.plain import encode, json_line
from aligncli.runs import fingerprints, journal
from aligncli.runs.journal import Entry, Place
from aligncli.runs.loop import Done, RunFailure
from aligncli.runs.own_files import TEXTGRID, is_among
from aligncli.runs.saving import Saving, Snapshot
from aligncli.runs.summaries import check_summaries, rebuild_summaries

# A failure whose id has another recording's results is journalled as the id, this and the corpus.
_TWIN = "\0"


@dataclass
class OutputFolder:
    saving: Saving
    messages: list[str] = field(default_factory=list)  # for the user, once it is closed
    _lines: dict[str, Place] = field(default_factory=dict)
    _written: set[str] = field(default_factory=set)
    _clashing: dict[str, str] = field(default_factory=dict)  # the newcomer's audio, by id
    # By their audio, the entries of other corpora. A folder and its parent share recordings.
    _foreign: dict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    _superseded: list[str] = field(default_factory=list)
    # Recordings whose earlier files are removed if they fail, each with a transcript to spare.
    _outdated: dict[str, Path | None] = field(default_factory=dict)
    _failures: dict[str, list[Failure]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        self.root, self._outputs = self.saving.root, self.saving.outputs
        self._state = self.root / STATE_FOLDER

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Waits for any other run of this shard. Unless it is cut short, ends with summaries."""
        try:
            check_summaries(self.saving)
            self._state.mkdir(parents=True, exist_ok=True)
            self.saving.journal.open("ab").close()
        except OSError as error:
            raise SetupError(f"cannot write to {self.root}: {error.strerror}") from None
        with FileLock(self.saving.journal.with_suffix(".lock")):
            suffix = self._outputs.journal_suffix
            for id, (entry, line) in journal.read(self._state, suffix).items():
                self.saving.entries[id], self._lines[id] = entry, line
                if entry.corpus not in ("", self.saving.corpus_key):
                    self._foreign[entry.path].append(entry)
            yield
            self._settle()
            self.saving.entries, self._lines = {}, {}
            self.messages += rebuild_summaries(self.saving)

    def remaining(self, recording: Recording) -> Input | None:
        """None if it is done already, and a Failure if its id is another recording's."""
        if not (entry := self.saving.entries.get(recording.id)):
            return recording
        try:
            now = self.saving.snapshot(recording, entry)
            if self._clashes(entry, now.path, now.audio[1]):
                self._clashing[recording.id] = now.path
                return Failure(
                    recording.id,
                    f"{self.root} has the results of {entry.path} under the id that {now.path} "
                    "needs: choose another OUT, or align the folder that holds both",
                )
            if entry.inputs != now.fingerprint:
                if self._is_outdated(entry, recording, now):
                    self._outdated[recording.id] = recording.tiers_path
                return recording
            if not self.saving.files.is_intact(entry):
                return recording
        except OSError:
            return recording
        place = self.saving.corpus_key, now.path, now.audio[0]
        moved = place != (entry.corpus, entry.path, entry.audio[0])
        if moved and not self._follow(entry, now.path, now.audio):
            return recording
        self._note_written(recording)
        return None

    def note(self, done: Done) -> None:
        if done.value is None:
            self._failures[done.id] += done.failures
        elif done.recording:
            self._note_written(done.recording)

    def _note_written(self, recording: Recording) -> None:
        """Also finds the entries that it had as part of a folder above or below this corpus."""
        self._written.add(id := recording.id)
        for entry in (
            self._foreign.get(self.saving.audio_path(recording), ()) if self._foreign else ()
        ):
            shorter, longer = sorted((id, entry.id.partition(_TWIN)[0]), key=len)
            if entry.id != id and f"/{longer}".endswith(f"/{shorter}"):
                self._superseded.append(entry.id)
                if self.saving.files.edit_digest(entry):
                    old, new = (self.root / f"{x}{TEXTGRID}" for x in (entry.id, id))
                    self.messages.append(f"{old} has been edited: to use it, move it to {new}")

    def _is_outdated(self, entry: Entry, recording: Recording, now: Snapshot) -> bool:
        """Whether its files came from another input, or would be taken for ones that passed."""
        same_text = entry.text in ("", fingerprints.of_text(recording))
        is_strict = self.saving.pipeline.min_confidence is not None
        return is_strict or not same_text or entry.audio[1] != now.audio[1]

    def _clashes(self, entry: Entry, path: str, audio: str) -> bool:
        """Whether the id's files are those of other audio, which has not just moved or gone."""
        if entry.path in ("", path) or entry.audio[1] == audio or self.saving.overwrite:
            return False
        theirs, ours = Path(entry.path), Path(path)
        converted = theirs.resolve().with_suffix("") == ours.resolve().with_suffix("")
        return theirs.exists() and not converted

    def _follow(self, entry: Entry, path: str, audio: tuple[str, str]) -> bool:
        """Journal the same results again, for audio that has only been moved or touched."""
        line = self._lines[entry.id]
        old, new = (encode(json_line(x)[:-1]) for x in (entry.path, path))
        values = [value.replace(old, new) for value, _ in journal.values(line)]
        if not journal.is_at(entry, line):
            return False
        entry = entry._replace(
            version=entry.version + 1, corpus=self.saving.corpus_key, path=path, audio=audio
        )
        journal.append(self.saving.journal, entry, map(json.loads, values))
        return True

    def _settle(self) -> None:
        """Journal this run's failures, and the recordings that have left the corpus."""
        saving, corpus = self.saving, self.saving.corpus_key
        failed = {
            f"{id}{_TWIN}{corpus}" if self._is_taken(id) else id: failures
            for id, failures in self._failures.items()
        }
        # Standard input never says that a recording has gone.
        ours = saving.shard if saving.corpus else self._written
        gone = [
            id
            for id, entry in saving.entries.items()
            if entry.corpus == corpus and id not in self._written and id not in failed
            if id.partition(_TWIN)[0] in ours
        ]
        gone += (id for id in self._superseded if id not in self._written and id not in failed)
        for id in dict.fromkeys((*failed, *gone)):
            before, failures = saving.entry(id), failed.get(id, [])
            unedited = saving.files.unedited(before)
            entry = before._replace(
                version=before.version + 2,  # a worker may have journalled it before it failed
                corpus=corpus if failures else "",
                inputs="",
                path=self._clashing.get(id.partition(_TWIN)[0], before.path),
                files={},
                earlier=before.earlier | before.files | unedited,
            )
            journal.append(saving.journal, entry, self._outputs.failed(failures))
            if id in self._outdated and not any(isinstance(x, RunFailure) for x in failures):
                for path in (self.root / name for name in unedited):
                    if not is_among(path, [self._outdated[id], *saving.read_files]):
                        path.unlink()

    def _is_taken(self, id: str) -> bool:
        """Whether a failure's id has the results of another recording, in this corpus or not."""
        entry = self.saving.entry(id)
        others = entry.corpus not in ("", self.saving.corpus_key) and os.path.lexists(entry.path)
        return others or id in self._written or id in self._clashing
