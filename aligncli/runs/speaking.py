"""The work of `resynth` on one recording: find its phones, speak them, and write the WAV."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from aligncli.corpus import Audio, Recording
from aligncli.corpus.layouts.ids import STATE_FOLDER
from aligncli.errors import InputError, SetupError
from aligncli.evaluation.tiers import read_speaker_tiers
from aligncli.files import atomic
from aligncli.outputs.aligned import AlignedRecording
from aligncli.vocoder import wav
from aligncli.vocoder.resynthesis import Resynthesiser
from aligncli.vocoder.track import Interval

_SLACK = 0.1  # seconds by which two decoders of one MP3 may disagree


@dataclass(frozen=True, slots=True)
class Speaking:
    resynthesiser: Resynthesiser
    folder: Path | None  # None: standard output
    stereo: bool

    def prepare(self) -> None:
        try:
            if self.folder and not (self.folder.is_dir() and any(self.folder.iterdir())):
                # The mark keeps synthetic speech out of a corpus that this folder lies in.
                (self.folder / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"cannot make the folder {self.folder}: {error.strerror}") from None

    def aligned(self, aligned: AlignedRecording, threads: int) -> None:
        speakers: dict[str, list[Interval]] = defaultdict(list)
        for utterance in aligned.utterances:
            at = utterance.in_file
            for name, word in aligned.speakers(utterance):
                speakers[name] += [(at(x.start), at(x.end), x.label) for x in word.phones]
        self._write(aligned.recording, _open(aligned.recording), list(speakers.values()), threads)

    def unaligned(self, recording: Recording, textgrids: Path | None, threads: int) -> float:
        """Speak its TextGrid or, without a folder of them, its mel. Gives the seconds spoken."""
        audio = _open(recording)
        speakers = _read(textgrids / f"{recording.id}.TextGrid", audio) if textgrids else None
        self._write(recording, audio, speakers, threads)
        return audio.duration

    def _write(
        self,
        recording: Recording,
        audio: Audio,
        speakers: Sequence[Sequence[Interval]] | None,
        threads: int,
    ) -> None:
        blocks = self.resynthesiser.speak(audio, speakers, self.stereo, threads)
        length, rate = self.resynthesiser.length(audio), self.resynthesiser.rate
        content = wav.encode(blocks, length, rate, 1 + self.stereo)
        if self.folder is None:
            sys.stdout.buffer.writelines(content)
            sys.stdout.buffer.flush()
            return
        path = self.folder / f"{recording.id}.wav"
        if path.resolve().with_suffix("") == recording.audio_path.resolve().with_suffix(""):
            raise InputError(f"{path} would take the recording's place; choose another OUT")
        if path.exists() and not wav.is_ours(path):
            raise InputError(f"{path} was not written by resynth, so it is left as it is")
        with atomic(path) as partial, partial.open("wb") as file:
            file.writelines(content)


def _open(recording: Recording) -> Audio:
    """The whole file, so that times are those of its TextGrid."""
    channel, *others = {utterance.channel for utterance in recording.utterances}
    return Audio.open(recording.audio_path, channel=None if others else channel)


def _read(path: Path, audio: Audio) -> list[Sequence[Interval]]:
    if not path.is_file():
        raise InputError(f"there is no {path}")
    speakers = [tiers.phones for tiers in read_speaker_tiers(path).values() if tiers.phones]
    if not speakers:
        raise InputError(f"{path} has no phones to speak")
    if (end := max(phones[-1].end for phones in speakers)) > audio.duration + _SLACK:
        raise InputError(
            f"{path} runs to {end:.2f} s, but the audio ends at {audio.duration:.2f} s"
        )
    return list(speakers)
