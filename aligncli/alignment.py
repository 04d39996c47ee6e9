"""What the aligner returns. Times are seconds from the start of the audio that it was given."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

NOISE = "spn"  # the phone of anything audible that has no pronunciation
UNTRANSCRIBED = "<unk>"  # the word of speech that the transcript omits
NOISE_WORD = "<noise>"  # the word of a short, loud sound that is not speech
LOW_CONFIDENCE = 0.5


class Phone(NamedTuple):
    label: str
    start: float
    end: float
    distance: float | None = None
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class AlignedWord:
    """A transcript's word, or a sound that the transcript omits, which has no `index` or `span`.

    An unspoken word has no phones, hence no times, and confidence 0. A tag such as `[laugh]`,
    or a word that cannot be pronounced, has the one phone `spn`. A word that was read from a file
    may have no scores.
    """

    word: str
    index: int | None
    span: tuple[int, int] | None  # its characters in the text, or its items in the tokens
    phones: tuple[Phone, ...]  # gapless
    distance: float | None
    confidence: float | None
    guessed: bool = False  # in no dictionary
    spoken: str | None = None  # as it was said: "forty three" for 43

    @property
    def start(self) -> float | None:
        return self.phones[0].start if self.phones else None

    @property
    def end(self) -> float | None:
        return self.phones[-1].end if self.phones else None

    @property
    def doubtful(self) -> bool:
        return self.confidence is not None and self.confidence < LOW_CONFIDENCE


@dataclass(frozen=True, slots=True)
class Alignment:
    """Words in transcript order, which is also time order. A gap between two is a pause."""

    words: tuple[AlignedWord, ...]
    duration: float

    @staticmethod
    def from_textgrid(path: str | Path, speaker: str | None = None) -> "Alignment":
        """Read ours or MFA's, without scores. A file with several speakers needs one named."""
        from aligncli.corpus.aligned_tiers import read_alignment

        return read_alignment(path, speaker)

    @property
    def phones(self) -> list[Phone]:
        return [phone for word in self.words for phone in word.phones]

    @property
    def unspoken(self) -> list[AlignedWord]:
        return [word for word in self.words if not word.phones]

    @property
    def untranscribed(self) -> list[AlignedWord]:
        return [word for word in self.words if word.index is None and word.word != NOISE_WORD]

    @property
    def noises(self) -> list[AlignedWord]:
        return [word for word in self.words if word.index is None and word.word == NOISE_WORD]

    @property
    def distance(self) -> float | None:
        """The mean over the frames of the words that were compared with a pronunciation."""
        scored = [
            (phone.distance, phone.end - phone.start)
            for phone in self.phones
            if phone.distance is not None and phone.label != NOISE
        ]
        return fmean(*zip(*scored, strict=True)) if scored else None

    @property
    def confidence(self) -> float | None:
        """That of the worst word, since one wrong word spoils a transcript.

        Untranscribed speech takes it below `LOW_CONFIDENCE`, and further the longer it lasts.
        """
        written = (word.confidence for word in self.words if word.index is not None)
        worst = min((confidence for confidence in written if confidence is not None), default=None)
        omitted = [p.end - p.start for w in self.untranscribed if w.doubtful for p in w.phones]
        if omitted:
            return (1 if worst is None else worst) * LOW_CONFIDENCE / (1 + sum(omitted))
        return worst

    @property
    def status(self) -> Literal["ok", "doubtful"]:
        """Unspoken and untranscribed words have confidence 0, so they count too."""
        return "doubtful" if any(word.doubtful for word in self.words) else "ok"
