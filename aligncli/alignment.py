"""What the aligner returns. Times are seconds from the start of the audio that it was given."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple

NOISE = "spn"  # the phone of anything audible that has no pronunciation
UNTRANSCRIBED = "<unk>"  # the word of speech that the transcript omits
LOW_CONFIDENCE = 0.5


class Phone(NamedTuple):
    label: str
    start: float
    end: float
    distance: float
    confidence: float


@dataclass(frozen=True, slots=True)
class AlignedWord:
    """A transcript's word, or a stretch of untranscribed sound, which has no `index` or `span`.

    An unspoken word has no phones, hence no times, and confidence 0. A tag such as `[laugh]`,
    or a word that cannot be pronounced, has the one phone `spn`.
    """

    word: str
    index: int | None
    span: tuple[int, int] | None  # its characters in the text, or its items in the tokens
    phones: tuple[Phone, ...]  # gapless
    distance: float | None
    confidence: float
    guessed: bool = False  # in no dictionary

    @property
    def start(self) -> float | None:
        return self.phones[0].start if self.phones else None

    @property
    def end(self) -> float | None:
        return self.phones[-1].end if self.phones else None


@dataclass(frozen=True, slots=True)
class Alignment:
    """Words in transcript order, which is also time order. A gap between two is a pause."""

    words: tuple[AlignedWord, ...]
    duration: float

    @property
    def phones(self) -> list[Phone]:
        return [phone for word in self.words for phone in word.phones]

    @property
    def unspoken(self) -> list[AlignedWord]:
        return [word for word in self.words if not word.phones]

    @property
    def untranscribed(self) -> list[AlignedWord]:
        return [word for word in self.words if word.index is None]

    @property
    def distance(self) -> float:
        """The mean over all frames that belong to a word."""
        phones = self.phones
        return fmean([p.distance for p in phones], [p.end - p.start for p in phones])

    @property
    def confidence(self) -> float:
        """That of the worst word, since one wrong word spoils a transcript."""
        return min(word.confidence for word in self.words)

    @property
    def status(self) -> Literal["ok", "doubtful"]:
        """Unspoken and untranscribed words have confidence 0, so they count too."""
        return "doubtful" if self.confidence < LOW_CONFIDENCE else "ok"
