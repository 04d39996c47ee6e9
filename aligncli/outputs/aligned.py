"""Alignments, joined to the corpus records that they came from."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from aligncli.alignment import AlignedWord, Alignment
from aligncli.corpus import Audio, Failure, Recording, Utterance

TICKS = 10_000  # a second: any finer, and a time could print as 5e-05, which praatio misreads


@dataclass(frozen=True)
class AlignedUtterance:
    utterance: Utterance
    audio: Audio
    alignment: Alignment

    def in_file(self, seconds: float) -> float:
        """One of the alignment's times, as every format gives it."""
        return min(round((self.utterance.offset + seconds) * TICKS), self._last_tick) / TICKS

    @cached_property
    def _last_tick(self) -> int:
        return int((self.utterance.offset + self.alignment.duration) * TICKS + 1e-6)

    def times(self, word: AlignedWord) -> tuple[float | None, float | None]:
        if not word.phones:
            return None, None
        return self.in_file(word.phones[0].start), self.in_file(word.phones[-1].end)


@dataclass(frozen=True, slots=True)
class AlignedRecording:
    recording: Recording
    duration: float  # of the whole file
    outcomes: tuple[AlignedUtterance | Failure, ...]  # one for each of the recording's utterances

    @property
    def utterances(self) -> list[AlignedUtterance]:
        return [x for x in self.outcomes if isinstance(x, AlignedUtterance)]

    @property
    def failures(self) -> list[Failure]:
        return [x for x in self.outcomes if isinstance(x, Failure)]

    def speakers(self, aligned: AlignedUtterance) -> Iterator[tuple[str, AlignedWord]]:
        """Each word with the owner of its tiers, who is "" unless the recording names speakers."""
        turns = self.recording.turns
        speaker = (aligned.utterance.speaker or "") if self.recording.speakers else ""
        if turns:
            speaker = turns[0].speaker
        for word in aligned.alignment.words:
            if turns and word.span:  # untranscribed speech stays with whoever spoke last
                turn = bisect_right(turns, word.span[0], key=attrgetter("start")) - 1
                speaker = turns[max(turn, 0)].speaker
            yield speaker, word
