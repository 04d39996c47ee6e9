"""The work of one batch: open its audio, align it, and pass each recording on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from aligncli.corpus import Audio, Failure, Recording, Utterance
from aligncli.errors import InputError
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance
from aligncli.outputs.report import doubts
from aligncli.runs.batches import estimated_seconds
from aligncli.runs.loop import BATCH_SECONDS, Done
from aligncli.threads import ordered_map

if TYPE_CHECKING:
    from aligncli.aligner import Aligner

Outcome = AlignedUtterance | Failure


@dataclass(frozen=True, slots=True)
class Aligning:
    aligner: "Aligner"
    finish: Callable[[AlignedRecording], Any]  # gives the value; an InputError fails the recording
    strict: bool = False

    def __call__(self, recordings: list[Recording], threads: int) -> list[Done]:
        utterances = [x for recording in recordings for x in recording.utterances]
        # Threads go to a long recording's segments or, if it has few, into the aligner.
        groups = list(_groups(utterances)) if threads > 1 else [utterances]
        outer = threads if len(groups) >= threads * 2 else 1
        self.aligner.threads = threads // outer
        outcomes = chain.from_iterable(ordered_map(self._align, groups, outer))
        return [self._finish(x, tuple(islice(outcomes, len(x.utterances)))) for x in recordings]

    def _align(self, utterances: list[Utterance]) -> list[Outcome]:
        opened = [(utterance, _open(utterance)) for utterance in utterances]
        pairs = [(audio, x.text) for x, audio in opened if isinstance(audio, Audio)]
        alignments = iter(self.aligner.align_batch(pairs) if pairs else ())
        outcomes: list[Outcome] = []
        for utterance, audio in opened:
            if isinstance(audio, InputError):
                outcomes.append(Failure(utterance.id, str(audio)))
            elif isinstance(alignment := next(alignments), InputError):
                outcomes.append(Failure(utterance.id, str(alignment)))
            elif self.strict and alignment.status != "ok":
                outcomes.append(Failure(utterance.id, f"doubtful: {doubts(alignment)}"))
            else:
                outcomes.append(AlignedUtterance(utterance, audio, alignment))
        return outcomes

    def _finish(self, recording: Recording, outcomes: tuple[Outcome, ...]) -> Done:
        failures = tuple(x for x in outcomes if isinstance(x, Failure))
        aligned = [x for x in outcomes if isinstance(x, AlignedUtterance)]
        if not aligned:
            return Done(recording.id, failures=failures)
        try:
            utterance, audio = aligned[0].utterance, aligned[0].audio
            if utterance.offset or utterance.duration is not None:
                audio = Audio.open(recording.audio_path)
            value = self.finish(AlignedRecording(recording, audio.duration, outcomes))
        except InputError as error:
            return Done.failed(recording, str(error))
        statuses = tuple(x.alignment.status for x in aligned)
        return Done(recording.id, value, failures, statuses, sum(x.audio.duration for x in aligned))


def _open(utterance: Utterance) -> Audio | InputError:
    try:
        return utterance.open_audio()
    except InputError as error:
        return error


def _groups(utterances: list[Utterance]) -> Iterator[list[Utterance]]:
    first, seconds = 0, 0.0
    for last, utterance in enumerate(utterances, 1):
        seconds += estimated_seconds(utterance)
        if seconds >= BATCH_SECONDS or last == len(utterances):
            yield utterances[first:last]
            first, seconds = last, 0.0
