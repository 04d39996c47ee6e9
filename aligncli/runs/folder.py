"""An output folder that can be resumed, shared by shards and corrected by hand.

The main process decides what is left to do and records failures. Workers align and save.
"""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from aligncli.corpus import Failure, Input, Recording
from aligncli.corpus.layouts.ids import STATE_FOLDER
from aligncli.errors import SetupError
from aligncli.files import digest, digest_file, fingerprint, write_atomically
from aligncli.outputs.plain import encode, json_line
from aligncli.runs import fingerprints, journal
from aligncli.runs.journal import Entry, Place
from aligncli.runs.loop import Done, RunFailure
from aligncli.runs.saving import Saving, Snapshot, is_among

# In the journal, this and the corpus follow the id of a failure that must not displace a result.
_TWIN = "\0"


@dataclass
class OutputFolder:
    saving: Saving
    _lines: dict[str, Place] = field(default_factory=dict)
    _written: set[str] = field(default_factory=set)
    _clashing: set[str] = field(default_factory=set)
    # Recordings whose earlier files would be wrong to keep if they fail, to their own transcript.
    _outdated: dict[str, Path | None] = field(default_factory=dict)
    _failures: dict[str, list[Failure]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        self.root, self._outputs = self.saving.root, self.saving.outputs
        self._state = self.root / STATE_FOLDER

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Waits for any other run of this shard. Unless it is cut short, ends with summaries."""
        try:
            self._check_summaries()
            self._state.mkdir(parents=True, exist_ok=True)
            self.saving.journal.open("ab").close()
        except OSError as error:
            raise SetupError(f"cannot write to {self.root}: {error.strerror}") from None
        with FileLock(self.saving.journal.with_suffix(".lock")):
            for id, (entry, line) in journal.read(
                self._state, self._outputs.journal_suffix
            ).items():
                self.saving.entries[id], self._lines[id] = entry, line
            yield
            self._settle()
            self.saving.entries, self._lines = {}, {}
            self._summarise()

    def remaining(self, recording: Recording) -> Input | None:
        """None if it is done already, and a Failure if its id is another recording's."""
        if not (entry := self.saving.entries.get(recording.id)):
            return recording
        try:
            now = self.saving.snapshot(recording, entry)
            if self._clashes(entry, now.path, now.audio[1]):
                self._clashing.add(recording.id)
                return Failure(
                    recording.id,
                    f"{self.root} has the results of {entry.path} under the id that {now.path} "
                    "needs: choose another OUT, or align the folder that holds both",
                )
            if entry.inputs != now.fingerprint:
                if self._is_outdated(entry, recording, now):
                    self._outdated[recording.id] = recording.tiers_path
                return recording
            if not self.saving.is_intact(entry):
                return recording
        except OSError:
            return recording
        place = self.saving.corpus_key, now.path, now.audio[0]
        moved = place != (entry.corpus, entry.path, entry.audio[0])
        if moved and not self._follow(entry, now.path, now.audio):
            return recording
        self._written.add(recording.id)
        return None

    def note(self, done: Done) -> None:
        if done.value is None:
            self._failures[done.id] += done.failures
        else:
            self._written.add(done.id)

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

    def _check_summaries(self) -> None:
        suffix = self._outputs.journal_suffix
        if any(not path.name.endswith(suffix) for path in self._state.glob("*journal")):
            raise SetupError(f"{self.root} is another command's output: choose another OUT")
        for name, opening in self._outputs.summaries.items():
            path = self.root / name
            if is_among(path, self.saving.read_files):
                raise SetupError(f"{path} is an input, so it is not replaced: choose another OUT")
            if path.is_file() and not self.saving.overwrite and not self.saving.is_known():
                with path.open("rb") as file:
                    if opening is None or not opening.startswith(file.read(len(opening))):
                        raise SetupError(
                            f"{path} is not one that aligncli wrote: move it, or pass --overwrite"
                        )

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
        for id in (*failed, *gone):
            before, failures = saving.entry(id), failed.get(id, [])
            unedited = saving.unedited(before)
            entry = before._replace(
                version=before.version + 2,  # a worker may have journalled it before it failed
                corpus=corpus if failures else "",
                inputs="",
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

    def _summarise(self) -> None:
        """Rebuild the summaries, unless neither they nor any journal has changed since."""
        saving, suffix = self.saving, self._outputs.journal_suffix
        record = self._state / "summarised"

        def state(others: list[str]) -> bytes:
            names = *self._outputs.summaries, *self._outputs.editable
            stamps = map(fingerprints.stamp, [saving.journal, *(self.root / x for x in names)])
            options = (
                self.root.absolute(),
                saving.overwrite,
                saving.read_files,
                fingerprints.of_code(),
            )
            return fingerprint(others, *stamps, options).encode()

        with FileLock(self._state / "summaries.lock"):
            journals = sorted(set(self._state.glob(f"*{suffix}")) - {saving.journal})
            others = list(map(fingerprints.stamp, journals))  # first, as other shards may go on
            if record.exists() and record.read_bytes() == state(others):
                return
            lines = [place for _, place in journal.read(self._state, suffix).values()]
            self._write_editable(self._outputs.summarise(self.root, lines))
            journal.compact(saving.journal, lines)
            write_atomically(record, state(others))

    def _write_editable(self, contents: Mapping[str, bytes]) -> None:
        """Each unless the user has changed it: a record lists the versions that were ours."""
        for name, content in contents.items():
            path = self.root / name
            record, found = self._state / path.stem, digest_file(path)
            ours: Collection[str] = record.read_text().split() if record.exists() else ()
            replaceable = (
                not found or found in ours or (self.saving.overwrite and bool(ours or content))
            )
            if not replaceable or is_among(path, self.saving.read_files):
                continue
            if not content:
                path.unlink(missing_ok=True)
            elif found != digest(content):
                write_atomically(record, f"{found} {digest(content)}".encode())
                write_atomically(path, content)
