"""The output folder of `align`, which can be resumed, shared by shards and corrected by hand."""

import errno
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from aligncli.corpus import Failure, Recording
from aligncli.corpus.layouts.ids import STATE_FOLDER
from aligncli.errors import InputError, SetupError
from aligncli.files import digest, digest_file, fingerprint, write_atomically
from aligncli.outputs.aligned import AlignedRecording
from aligncli.outputs.formats import Formats
from aligncli.runs import journal, summaries
from aligncli.runs.journal import Entry
from aligncli.runs.shards import Shard

_BAD_NAME = (errno.ENAMETOOLONG, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.EINVAL)
_TWIN = "\0"  # ends the journal's id for a failure that shares its id with an aligned recording


@dataclass
class OutputFolder:
    root: Path
    formats: Formats
    settings: str  # everything else that shapes a result: the model and the options
    corpus: Path | None = None  # None: standard input, which never says that a recording has gone
    shard: Shard = Shard()
    overwrite: bool = False
    inputs: Collection[Path] = ()  # files that the whole run reads
    _entries: dict[str, Entry] = field(default_factory=dict)
    _written: set[str] = field(default_factory=set)
    _outdated: dict[str, Path | None] = field(default_factory=dict)  # to the user's own tiers
    _failures: dict[str, list[Failure]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        self._state = self.root / STATE_FOLDER
        self._journal = self._state / f"{self.shard.number}-of-{self.shard.count}{journal.SUFFIX}"
        self._corpus = fingerprint(self.corpus and self.corpus.resolve())

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Waits for any other run of this shard. Unless it is cut short, ends with summaries."""
        try:
            self._check_summaries()
            self._state.mkdir(parents=True, exist_ok=True)
            self._journal.touch()
        except OSError as error:
            raise SetupError(f"cannot write to {self.root}: {error.strerror}") from None
        with FileLock(self._journal.with_suffix(".lock")):
            self._entries = {id: entry for id, (entry, _) in journal.read(self._state).items()}
            yield
            self._settle()
            self._summarise()

    def is_done(self, recording: Recording) -> bool:
        if not (entry := self._entries.get(recording.id)):
            return False
        try:
            if entry.inputs != self._inputs(recording)[0]:
                self._outdated[recording.id] = recording.tiers_path
                return False
            for name, wanted in entry.files.items():
                found = digest_file(self.root / name)
                if found != wanted and (self.overwrite or found in (None, entry.earlier.get(name))):
                    return False
        except OSError:
            return False
        self._written.add(recording.id)
        return True

    def save(self, aligned: AlignedRecording) -> list[Path]:
        """Write a recording's files, in any process. Returns those left as someone edited them."""
        recording, contents = aligned.recording, self.formats.files(aligned)
        values = list(summaries.to_journal(aligned.outcomes, self.formats.framing))
        before = self._before(recording.id)
        files = {name: digest(content) for name, content in contents.items()}
        try:
            found = {name: self._inspect(name, recording) for name in files}
            changed = [name for name in files if found[name] != files[name]]
            earlier = before.earlier | before.files | self._ours(before)
            kept = [x for x in changed if found[x] not in (None, earlier.get(x))]
            if self.overwrite:
                earlier, kept = earlier | {name: found[name] or "" for name in kept}, []
            if foreign := [name for name in kept if name not in earlier]:
                raise InputError(
                    f"{self.root / foreign[0]} is not one that aligncli wrote: "
                    "move it, or pass --overwrite"
                )
            inputs, audio = self._inputs(recording)
            entry = Entry(recording.id, before.version + 1, self._corpus, inputs, audio, files)
            entry = entry._replace(earlier=earlier, inputs="" if aligned.failures else inputs)
            journal.append(self._journal, entry, values)
            for name in changed:
                if name not in kept:
                    write_atomically(self.root / name, contents[name])
        except OSError as error:
            if error.errno not in _BAD_NAME:
                raise
            raise InputError(f"cannot write {error.filename}: {error.strerror}") from None
        return [self.root / name for name in kept]

    def note_saved(self, id: str) -> None:
        self._written.add(id)

    def note_failed(self, id: str, failures: Collection[Failure]) -> None:
        self._failures[id] += failures

    def _before(self, id: str) -> Entry:
        return self._entries.get(id) or Entry(id, 0)

    def _ours(self, entry: Entry) -> dict[str, str]:
        """The entry's files that are on disk just as we wrote them."""
        found = {name: digest_file(self.root / name) for name in entry.earlier | entry.files}
        return {
            name: x
            for name, x in found.items()
            if x and x in (entry.files.get(name), entry.earlier.get(name))
        }

    def _inspect(self, name: str, recording: Recording) -> str | None:
        """The fingerprint of what is at an output's path, if we may write there."""
        path = self.root / name
        found = digest_file(path)
        if found and _is_among(path, [recording.transcript_path, *self.inputs]):
            raise InputError(f"{path} is an input, so it is not replaced: choose another OUT")
        return found

    def _inputs(self, recording: Recording) -> tuple[str, tuple[str, str]]:
        stat = recording.audio_path.stat()
        stamp = fingerprint(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        known_stamp, audio = self._before(recording.id).audio
        if stamp != known_stamp:
            audio = _digest_audio(recording.audio_path, stamp)
        tiers = recording.tiers_path and digest_file(recording.tiers_path)
        said = [
            (x.id, x.text, x.speaker, x.offset, x.duration, x.channel) for x in recording.utterances
        ]
        source = self._corpus, str(recording.audio_path.absolute()), audio, tiers
        parts = source, said, recording.speakers, recording.turns, self.settings, self.formats
        return fingerprint(*parts), (stamp, audio)

    def _check_summaries(self) -> None:
        for name, opening in summaries.OPENINGS.items():
            path = self.root / name
            if _is_among(path, self.inputs):
                raise SetupError(f"{path} is an input, so it is not replaced: choose another OUT")
            if path.is_file() and not self.overwrite and not self._state.exists():
                with path.open("rb") as file:
                    if not opening.startswith(file.read(len(opening))):
                        raise SetupError(
                            f"{path} is not one that aligncli wrote: move it, or pass --overwrite"
                        )

    def _settle(self) -> None:
        """Journal this run's failures, and the recordings that have left the corpus."""
        failed = {id + _TWIN * (id in self._written): x for id, x in self._failures.items()}
        gone = [
            id
            for id, entry in self._entries.items()
            if entry.corpus == self._corpus and id not in self._written and id not in failed
            if id.rstrip(_TWIN) in (self.shard if self.corpus else self._written)
        ]
        for id in (*failed, *gone):
            before = self._before(id)
            ours, corpus = self._ours(before), self._corpus if id in failed else ""
            earlier = before.earlier | before.files | ours
            # Ahead by two, since a worker may have journalled it just before it failed.
            entry = Entry(id, before.version + 2, corpus, earlier=earlier)
            values = summaries.to_journal(failed.get(id, ()), self.formats.framing)
            journal.append(self._journal, entry, values)
            # Files made from an earlier transcript go, but not because a disk is unplugged.
            for path in (self.root / name for name in ours if id in self._outdated):
                if not _is_among(path, [self._outdated[id], *self.inputs]):
                    path.unlink()
        self._entries = {}

    def _summarise(self) -> None:
        with FileLock(self._state / "summaries.lock"):
            lines = [place for _, place in journal.read(self._state).values()]
            guessed, path = summaries.rebuild(self.root, lines), self.root / summaries.GUESSED
            if not _is_among(path, self.inputs):
                summaries.write_guessed(path, guessed, self._state / "guessed", self.overwrite)
            journal.compact(self._journal, lines)


@lru_cache(maxsize=64)  # a manifest may cut one long file into thousands of recordings
def _digest_audio(path: Path, stamp: str) -> str:
    return digest_file(path) or ""


def _is_among(path: Path, others: Collection[Path | None]) -> bool:
    return path.exists() and any(x and x.exists() and path.samefile(x) for x in others)
