"""One subtitle, and how long it takes to read."""

from typing import NamedTuple

from aligncli.alignment import AlignedWord
from aligncli.corpus.transcripts.cue_text import shown_text
from aligncli.outputs.aligned import AlignedUtterance

# Broadcasters' guidelines ask for 15 to 20 characters a second, about a second at least, and
# two frames between cues.
CHARACTERS_A_SECOND, SHORTEST, GAP = 17.0, 1.0, 0.08


class TimedWord(NamedTuple):
    spelling: str
    start: float
    end: float

    @classmethod
    def of(cls, word: AlignedWord, aligned: AlignedUtterance) -> "TimedWord":
        """Of a word that was spoken."""
        start, end = word.phones[0].start, word.phones[-1].end
        return cls(word.word, aligned.in_file(start), aligned.in_file(end))


class Subtitle(NamedTuple):
    start: float
    end: float
    markup: str  # as WebVTT writes a cue's text
    words: tuple[TimedWord, ...] = ()

    @property
    def reading_time(self) -> float:
        return max(SHORTEST, len(shown_text(self.markup)) / CHARACTERS_A_SECOND)

    def held(self, seconds: float, limit: float) -> "Subtitle":
        """On screen for `seconds` if it is shorter, but not extended past `limit`."""
        return self._replace(end=max(self.end, min(self.start + seconds, limit)))
