"""Makes a recording of an audio file and its transcript, whichever layout paired them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from aligncli.corpus.columns import parse_columns
from aligncli.corpus.records import TIERED_SUFFIXES, Failure, Input, Recording, Utterance
from aligncli.corpus.speech_tiers import tiered_recording
from aligncli.corpus.tiers import read_tiers, tidied
from aligncli.corpus.transcripts import SUBTITLE_SUFFIXES, Transcript, read_transcript
from aligncli.corpus.transcripts.prose import parse_prose
from aligncli.errors import InputError

# A file with one of these suffixes is a transcript, so it is missed if it has no audio.
CORPUS_SUFFIXES = (".lab", ".normalized.txt", ".txt", ".original.txt", *TIERED_SUFFIXES)
# In order of preference. The later ones are transcripts only where they have an audio file's name.
TRANSCRIPT_SUFFIXES = (
    *(*CORPUS_SUFFIXES, ".cha", *SUBTITLE_SUFFIXES),
    *(".docx", ".md", ".html", ".htm", ".xhtml", ".json", ".tsv", ".csv"),
)


@dataclass(frozen=True, slots=True)
class RecordingReader:
    speaker_labels: bool = True  # whether `NAME:` may be a speaker, and not speech
    is_output: Callable[[Path], bool] = lambda path: False  # whether an earlier run wrote it

    def choose(self, transcripts: Iterable[Path]) -> Path | None:
        """The first that is the user's own, or else the first."""
        first = None
        for path in transcripts:
            if path.suffix in (".lab", ".txt") or not self.is_output(path):
                return path
            first = first or path
        return first

    def from_file(self, id: str, audio: Path, path: Path, speaker: str | None) -> Input:
        suffix = path.suffix.lower()
        try:
            if suffix in TIERED_SUFFIXES:
                return tiered_recording(id, audio, path, read_tiers(path)[2])
            transcript = read_transcript(path, self.speaker_labels)
            try:
                table = (
                    None if transcript.cues else parse_columns(transcript.text, suffix == ".csv")
                )
                tiers = tidied(table[0]) if table else []
            except InputError as error:
                raise InputError(f"cannot read {path}: {error}") from None
            if table:
                return tiered_recording(id, audio, path, tiers, title=table[1])
        except InputError as error:
            is_transcript = path.name.lower().endswith(CORPUS_SUFFIXES)
            return Failure(id, str(error), None if is_transcript else audio)
        return _recording(id, audio, transcript, speaker, path)

    def from_text(
        self, id: str, audio: Path, text: str, speaker: str | None, source: Path | None
    ) -> Input:
        return _recording(id, audio, parse_prose(text, self.speaker_labels), speaker, source)


def untranscribed(id: str, audio: Path, unused: Sequence[str] = ()) -> Failure:
    """`unused` names the files that share the audio's name."""
    cause = f"no transcript for {audio}"
    if len(subtitles := [x for x in unused if x.lower().endswith(SUBTITLE_SUFFIXES)]) > 1:
        cause += (
            f": choose among {', '.join(subtitles)} with --transcript, or by renaming one to "
            f"{audio.stem}{Path(subtitles[0]).suffix}"
        )
    elif unused:
        cause += f": {', '.join(unused)} cannot be used; give a transcript such as {audio.stem}.txt"
    return Failure(id, cause, audio)


def _recording(
    id: str, audio: Path, transcript: Transcript, speaker: str | None, source: Path | None
) -> Input:
    if not transcript.text:
        return Failure(id, f"the transcript of {audio} is empty", audio)
    utterance = Utterance(id, audio, transcript.text, speaker).with_transcript(transcript)
    return Recording(id, audio, (utterance,), source)
