"""From a batch of recordings to their alignments, with the user's corrections and standards."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from aligncli.corpus import Failure, Recording
from aligncli.errors import InputError
from aligncli.outputs.aligned import AlignedRecording, Outcome
from aligncli.outputs.report import doubts
from aligncli.runs.loop import Done
from aligncli.runs.sources import AlignmentSource
from aligncli.runs.verdicts import Verdicts

Finish = Callable[[AlignedRecording], Any]  # an InputError from it fails the recording


@dataclass(frozen=True, slots=True)
class Pipeline:
    source: AlignmentSource
    verdicts: Verdicts = field(default_factory=Verdicts)
    min_confidence: float | None = None  # an utterance with less fails

    def work(self, finish: Finish, recordings: list[Recording], threads: int) -> list[Done]:
        """Each Done's value is what `finish` makes of that recording."""
        return [self.conclude(x, finish) for x in self.source.align(recordings, threads)]

    def conclude(self, aligned: AlignedRecording, finish: Finish) -> Done:
        """Apply the verdicts and the least confidence, and finish whatever passes."""
        marks = self.verdicts.marks_of(aligned.recording)
        if marks or self.min_confidence is not None:
            aligned = replace(aligned, outcomes=tuple(map(self._judged, aligned.outcomes)))
        id, failures, passed = aligned.recording.id, tuple(aligned.failures), aligned.utterances
        if not passed:
            return Done(id, failures=failures)
        try:
            value = finish(aligned)
        except InputError as error:
            return Done.failed(aligned.recording, str(error))
        statuses = tuple(x.alignment.status for x in passed)
        return Done(id, value, failures, statuses, sum(x.audio.duration for x in passed))

    def fingerprint(self, recording: Recording) -> object:
        marks = self.verdicts.marks_of(recording)
        return self.source.fingerprint(recording), marks, self.min_confidence

    def _judged(self, outcome: Outcome) -> Outcome:
        if isinstance(outcome, Failure):
            return outcome
        aligned, id = self.verdicts.mark(outcome), outcome.utterance.id
        least, confidence = self.min_confidence, aligned.alignment.confidence
        if least is not None and confidence is not None and confidence < least:
            return Failure(id, f"doubtful: {doubts(aligned, least)}")
        return aligned
