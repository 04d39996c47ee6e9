"""Alignments, joined to the corpus records that they came from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from aligncli.alignment import AlignedWord, Alignment
from aligncli.corpus import Audio, Failure, Recording, Utterance

# Times are rounded to this many a second: a finer one could print as 5e-05, which praatio misreads.
TICKS = 10_000


@dataclass(frozen=True)
class AlignedUtterance:
    utterance: Utterance
    audio: Audio
    alignment: Alignment
    notes: tuple[str, ...] = ()  # for the report
    marked_bad: frozenset[int] = frozenset()  # the words that a reviewer rejected, by position

    def in_file(self, seconds: float) -> float:
        """One of the alignment's times, rounded, and counted from the start of the file."""
        return min(round((self.utterance.offset + seconds) * TICKS), self._last_tick) / TICKS

    @cached_property
    def _last_tick(self) -> int:
        return int((self.utterance.offset + self.alignment.duration) * TICKS + 1e-6)

    def times(self, word: AlignedWord) -> tuple[float | None, float | None]:
        if not word.phones:
            return None, None
        return self.in_file(word.phones[0].start), self.in_file(word.phones[-1].end)


Outcome = AlignedUtterance | Failure


@dataclass(frozen=True, slots=True)
class AlignedRecording:
    recording: Recording
    duration: float  # of the whole file
    outcomes: tuple[Outcome, ...]  # one for each of the recording's utterances

    @classmethod
    def of(cls, recording: Recording, outcomes: Iterable[Outcome]) -> "AlignedRecording":
        outcomes = tuple(outcomes)
        first = next((x for x in outcomes if isinstance(x, AlignedUtterance)), None)
        if first is None:
            return cls(recording, 0.0, outcomes)
        is_part = first.utterance.offset or first.utterance.duration is not None
        audio = Audio.open(recording.audio_path) if is_part else first.audio
        return cls(recording, audio.duration, outcomes)

    def noting(self, note: str) -> "AlignedRecording":
        outcomes = (
            x if isinstance(x, Failure) else replace(x, notes=(*x.notes, note))
            for x in self.outcomes
        )
        return replace(self, outcomes=tuple(outcomes))

    @property
    def utterances(self) -> list[AlignedUtterance]:
        return [x for x in self.outcomes if isinstance(x, AlignedUtterance)]

    @property
    def failures(self) -> list[Failure]:
        return [x for x in self.outcomes if isinstance(x, Failure)]

    def speakers(self, aligned: AlignedUtterance) -> Iterator[tuple[str, AlignedWord]]:
        """Each word with the owner of its tiers, who is "" unless the recording names speakers."""
        utterance, words = aligned.utterance, aligned.alignment.words
        speaker = (utterance.speaker or "") if self.recording.speakers else ""
        speaker = utterance.speaker_at(next((x.span[0] for x in words if x.span), 0)) or speaker
        for word in words:
            if word.span:  # untranscribed speech stays with whoever spoke last
                speaker = utterance.speaker_at(word.span[0]) or speaker
            yield speaker, word
