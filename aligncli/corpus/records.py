"""What a corpus is made of, whatever its layout."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from aligncli.corpus.audio import Audio
from aligncli.corpus.transcripts import Transcript

TIERED_SUFFIXES = (".textgrid", ".eaf")
_SPACE_BEFORE_PUNCTUATION = re.compile(r"(?<! ) ++(?=[.,;:!?…”。，、！？])")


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
    transcript: Transcript | None = None  # where `text` came from, if it has marks or cues

    def with_transcript(self, transcript: Transcript) -> "Utterance":
        if transcript.marks or transcript.cues:
            return replace(self, text=transcript.speech, transcript=transcript)
        return self if transcript.text == self.text else replace(self, text=transcript.text)

    def retyped(self, first: int, last: int, new: str) -> "Utterance":
        """With `new` in place of `text[first:last]`."""
        transcript = self.transcript or Transcript(str(self.text))
        return self.with_transcript(transcript.retyped(first, last, new))

    def closed_up(self, part: str, first: int) -> str:
        """The `part` of the text at `first`, less any gap that a mark left before punctuation."""
        if not self.transcript:
            return part
        written = self.transcript.text[first : first + len(part)]

        def gap(match: re.Match[str]) -> str:
            return match[0] if written[match.start() : match.end()].isspace() else ""

        return _SPACE_BEFORE_PUNCTUATION.sub(gap, part)

    def speaker_at(self, character: int) -> str | None:
        """Who says that part of the text, if the transcript has speakers' labels."""
        return self.transcript.speaker_at(character) if self.transcript else None

    @property
    def left_out(self) -> str:
        """The labels, titles and notes that are not aligned, for the report."""
        return self.transcript.left_out if self.transcript else ""

    def open_audio(self) -> Audio:
        if self.slack and self.duration is not None:
            rest = Audio.open(self.audio_path, self.offset, None, self.channel)
            if rest.duration - self.duration <= self.slack:
                return rest
        return Audio.open(self.audio_path, self.offset, self.duration, self.channel)


@dataclass(frozen=True, slots=True)
class Recording:
    """One audio file, hence one TextGrid. A plain file has one utterance, with the same id.

    With `speakers`, each of them gets tiers of their own, in that order, for their utterances.
    Utterances are in time order, and one speaker's never overlap.
    """

    id: str  # a safe relative path, with "/" between its parts
    audio_path: Path
    utterances: tuple[Utterance, ...]
    transcript_path: Path | None = None  # the file that gave the text, which may be a manifest
    speakers: tuple[str, ...] = ()
    guessed_channels: bool = False  # each speaker may have a channel, to be found from the audio
    row: str | None = None  # its object in a JSON manifest, as it was written

    @property
    def tiers_path(self) -> Path | None:
        """The transcript, if it has tiers of the user's own: `read_tiers` gives them."""
        path = self.transcript_path
        return path if path and path.suffix.lower() in TIERED_SUFFIXES else None


@dataclass(frozen=True, slots=True)
class Failure:
    """An input that cannot be aligned. Its id is for reports only, and may be no safe path."""

    id: str
    cause: str
    untranscribed: Path | None = None  # the audio, if all that it lacks is a transcript


Input = Recording | Failure
