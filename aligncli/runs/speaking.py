"""The work of `resynth` on one recording: find its phones, speak them, and write the WAV."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from aligncli.corpus import Audio, Recording
from aligncli.corpus.layouts.ids import STATE_FOLDER
from aligncli.errors import InputError, SetupError
from aligncli.files import atomic
from aligncli.outputs.aligned import AlignedRecording
from aligncli.runs.aligning import Pipeline
from aligncli.runs.loop import Done
from aligncli.vocoder import wav
from aligncli.vocoder.resynthesis import Resynthesiser
from aligncli.vocoder.retiming import retimed
from aligncli.vocoder.track import Interval


@dataclass(frozen=True, slots=True)
class Speaking:
    resynthesiser: Resynthesiser
    folder: Path | None  # None: standard output
    stereo: bool
    pipeline: Pipeline | None  # None: speak each recording's own mel spectrogram

    def prepare(self) -> None:
        try:
            if self.folder and not (self.folder.is_dir() and any(self.folder.iterdir())):
                # The mark keeps synthetic speech out of a corpus that this folder lies in.
                (self.folder / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"cannot make the folder {self.folder}: {error.strerror}") from None

    def work(self, recordings: list[Recording], threads: int) -> list[Done]:
        if not self.pipeline:
            return [self._speak_mel(recording, threads) for recording in recordings]
        results = self.pipeline.work(partial(self._speak_phones, threads), recordings, threads)
        # A given TextGrid makes an utterance of each speaker, as long as the file. The summary
        # counts the corpus's own utterances, doubtful ones first, and the audio that was written.
        return [
            replace(
                x, statuses=tuple(sorted(x.statuses)[: len(y.utterances)]), seconds=x.value or 0
            )
            for x, y in zip(results, recordings, strict=True)
        ]

    def _speak_phones(self, threads: int, aligned: AlignedRecording) -> float:
        """Returns the seconds that it wrote."""
        speakers: dict[str, list[Interval]] = defaultdict(list)
        for utterance in aligned.utterances:
            utterance = replace(utterance, alignment=retimed(utterance.alignment))
            at = utterance.in_file
            for name, word in aligned.speakers(utterance):
                speakers[name] += [(at(x.start), at(x.end), x.label) for x in word.phones]
        self._write(aligned.recording, _open(aligned.recording), list(speakers.values()), threads)
        return aligned.duration

    def _speak_mel(self, recording: Recording, threads: int) -> Done:
        self._write(recording, audio := _open(recording), None, threads)
        return Done(recording.id, None, (), ("ok",) * len(recording.utterances), audio.duration)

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
        with atomic(path) as unfinished, unfinished.open("wb") as file:
            file.writelines(content)


def _open(recording: Recording) -> Audio:
    """The whole file, so that times are those of its TextGrid."""
    channel, *others = {utterance.channel for utterance in recording.utterances}
    return Audio.open(recording.audio_path, channel=None if others else channel)
