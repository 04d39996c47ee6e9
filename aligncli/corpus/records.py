"""What a corpus is made of, whatever its layout."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from aligncli.corpus.audio import Audio

TIERED_SUFFIXES = (".textgrid", ".eaf")


@dataclass(frozen=True, slots=True)
class Utterance:
    """A stretch of audio and what is said in it."""

    id: str
    audio_path: Path
    text: str | tuple[str, ...]  # a tuple is a TTS front end's tokens
    speaker: str | None = None
    offset: float = 0.0  # seconds into the file
    duration: float | None = None  # seconds; None: to the end of the file
    channel: int | None = None  # from 0; None: all of them, mixed
    slack: float = 0.0  # a duration that ends this near the file's end is its length, rounded
    language: str | None = None  # as a manifest wrote it; None: the run's language

    def open_audio(self) -> Audio:
        if self.slack and self.duration is not None:
            rest = Audio.open(self.audio_path, self.offset, None, self.channel)
            if rest.duration - self.duration <= self.slack:
                return rest
        return Audio.open(self.audio_path, self.offset, self.duration, self.channel)


class Turn(NamedTuple):
    """`text[start:end]` is what one speaker of an interview says before the next begins."""

    speaker: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Recording:
    """One audio file, hence one TextGrid. A plain file has one utterance, with the same id.

    With `speakers`, each of them gets tiers of their own, in that order. A word is then its
    utterance's speaker's or, if there are `turns`, that of the turn that holds its span.
    Utterances are in time order, and one speaker's never overlap.
    """

    id: str  # a safe relative path, with "/" between its parts
    audio_path: Path
    utterances: tuple[Utterance, ...]
    transcript_path: Path | None = None  # the file that gave the text, which may be a manifest
    speakers: tuple[str, ...] = ()
    turns: tuple[Turn, ...] = ()  # in the only utterance's text, which has lost its labels

    @property
    def tiers_path(self) -> Path | None:
        """The transcript, if it has tiers of the user's own: `read_textgrid` gives them."""
        path = self.transcript_path
        return path if path and path.suffix.lower() in TIERED_SUFFIXES else None


@dataclass(frozen=True, slots=True)
class Failure:
    """An input that cannot be aligned. Its id is for reports only, and may be no safe path."""

    id: str
    cause: str
    untranscribed: Path | None = None  # the audio, if all that it lacks is a transcript


Input = Recording | Failure
