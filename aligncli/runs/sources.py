"""Where a command's alignments come from: the model, or TextGrids that exist already."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from aligncli.corpus import Audio, Recording, Utterance
from aligncli.corpus.aligned_tiers import SpeakerTiers, read_speaker_tiers
from aligncli.disambiguation import find_channels, revise
from aligncli.errors import InputError, SetupError
from aligncli.files import digest_file
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance, Outcome
from aligncli.runs.batches import estimated_seconds
from aligncli.runs.loop import BATCH_SECONDS, failure
from aligncli.runs.textgrids import check_belonging, read_recording, transcript_from
from aligncli.runs.tier_edges import TierEdges
from aligncli.threads import grouped, ordered_map

if TYPE_CHECKING:
    from aligncli.aligner import Aligner


class AlignmentSource(Protocol):
    def align(self, recordings: list[Recording], threads: int) -> list[AlignedRecording]:
        """One for each recording. An utterance that cannot be aligned has a `Failure` in it."""

    def fingerprint(self, recording: Recording) -> object:
        """Differs whenever this source would give another result for the same recording."""

    def files(self, recording: Recording) -> list[Path]:
        """What it reads for a recording, other than the corpus."""


@dataclass(frozen=True, slots=True)
class FromModel:
    aligner: "Aligner"

    def align(self, recordings: list[Recording], threads: int) -> list[AlignedRecording]:
        recordings = [find_channels(self.aligner, x) for x in recordings]
        utterances = [x for recording in recordings for x in recording.utterances]
        # Threads go to a long recording's utterances or, if it has few, into the aligner.
        groups = list(grouped(utterances, estimated_seconds, BATCH_SECONDS if threads > 1 else inf))
        outer = threads if len(groups) >= threads * 2 else 1
        self.aligner.threads = threads // outer
        outcomes = chain.from_iterable(ordered_map(self._align, groups, outer))
        return [AlignedRecording.of(x, islice(outcomes, len(x.utterances))) for x in recordings]

    def fingerprint(self, recording: Recording) -> object:
        return self.aligner.fingerprint

    def files(self, recording: Recording) -> list[Path]:
        return []

    def _align(self, utterances: list[Utterance]) -> list[Outcome]:
        opened = [(utterance, _open(utterance)) for utterance in utterances]
        items = [(audio, x.text, x.language) for x, audio in opened if isinstance(audio, Audio)]
        alignments = iter(self.aligner.align_batch(items) if items else ())
        outcomes: list[Outcome] = []
        for utterance, audio in opened:
            if isinstance(audio, InputError):
                outcomes.append(failure(utterance.id, audio))
                continue
            utterance, alignment = revise(self.aligner, utterance, audio, next(alignments))
            if isinstance(alignment, InputError):
                outcomes.append(failure(utterance.id, alignment))
            else:
                outcomes.append(AlignedUtterance(utterance, audio, alignment))
        return outcomes


@dataclass(frozen=True)
class FromModelIfNeeded:
    """A model whose fingerprint is known, so that a run with nothing to do need not load it."""

    known_fingerprint: str
    load: Callable[[], "Aligner"]

    @cached_property
    def aligner(self) -> "Aligner":
        return self.load()

    def __reduce__(self) -> tuple:
        return FromModel, (self.aligner,)

    def align(self, recordings: list[Recording], threads: int) -> list[AlignedRecording]:
        return FromModel(self.aligner).align(recordings, threads)

    def fingerprint(self, recording: Recording) -> object:
        return self.known_fingerprint

    def files(self, recording: Recording) -> list[Path]:
        return []


@dataclass(frozen=True, slots=True)
class FromTextGrids:
    """Reads `folder/<id>.TextGrid`, as `align` and the Montreal Forced Aligner name them."""

    folder: Path
    use_transcripts: bool = True  # otherwise, or where there is none, the text is the words tier
    language: str | None = None  # of utterances that name none

    def __post_init__(self) -> None:
        if not self.folder.is_dir():
            raise SetupError(
                f"--alignments needs a folder of TextGrids, and {self.folder} is not one"
            )

    def align(self, recordings: list[Recording], threads: int) -> list[AlignedRecording]:
        return list(map(self._read, recordings))

    def fingerprint(self, recording: Recording) -> object:
        return digest_file(self._path(recording)), self.language

    def files(self, recording: Recording) -> list[Path]:
        return [self._path(recording)]

    def _path(self, recording: Recording) -> Path:
        return self.folder / f"{recording.id}.TextGrid"

    def _read(self, recording: Recording) -> AlignedRecording:
        path = self._path(recording)
        try:
            if not path.is_file():
                raise InputError(f"there is no {path}")
            tiers, problem = self._in_step(read_speaker_tiers(path), recording)
            try:
                if not (self.use_transcripts and any(x.text for x in recording.utterances)):
                    recording = transcript_from(tiers, recording)
                aligned = read_recording(tiers, recording)
                check_belonging(aligned)
            except InputError as error:
                raise InputError(f"cannot use {path}: {error}") from None
        except InputError as error:
            return AlignedRecording.of(
                recording, (failure(x.id, error) for x in recording.utterances)
            )
        return aligned.noting(f"Its phones tier was used, as {problem}") if problem else aligned

    def _in_step(
        self, tiers: dict[str, SpeakerTiers], recording: Recording
    ) -> tuple[dict[str, SpeakerTiers], str]:
        """With boundaries that were dragged on one tier moved on both, or else with the cause."""
        edges = TierEdges.from_lexicon(recording.utterances[0].language or self.language)
        try:
            return {name: edges.in_step(each) for name, each in tiers.items()}, ""
        except InputError as error:
            return tiers, str(error)


def _open(utterance: Utterance) -> Audio | InputError:
    try:
        return utterance.open_audio()
    except InputError as error:
        return error
