"""What `segment` puts into its folder: a training set in LJSpeech's layout."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from aligncli.alignment import Alignment
from aligncli.clips.cutting import Limits, Part, cut
from aligncli.clips.readings import with_readings
from aligncli.clips.silence import Stretch
from aligncli.clips.words import clip_words, is_breath, joined
from aligncli.corpus import Audio, Failure, Utterance
from aligncli.errors import InputError
from aligncli.files import atomic, fingerprint
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance
from aligncli.outputs.durations import DURATIONS, durations_line
from aligncli.outputs.frames import Framing, resampled_length
from aligncli.outputs.plain import encode, json_line, write_csv
from aligncli.outputs.scores import rounded
from aligncli.runs import journal
from aligncli.runs.command_outputs import Rendered
from aligncli.runs.textgrids import shifted

METADATA, DROPPED = "metadata.csv", "dropped.csv"
_DROPPED_COLUMNS = ("id", "start", "end", "text", "cause")


@dataclass(frozen=True, slots=True)
class SegmentOutputs:
    """The journal's values are a clip's line of durations, or a list: a row of dropped.csv."""

    limits: Limits
    framing: Framing  # but for its sample rate, which is each clip's own
    sample_rate: int | None = None  # None: the recording's
    language: str | None = None  # of utterances that name none

    journal_suffix = ".clips-journal"
    summaries = {METADATA: None, DURATIONS: None, DROPPED: None}
    editable = ()
    makes_clips = True
    names_audio = False
    pause_label = ""

    def render(self, aligned: AlignedRecording) -> Rendered:
        values, stem = self.failed(aligned.failures), _file_stem(aligned.recording.id)
        clips: list[tuple[str, Audio]] = []
        counts = {"clips": 0.0, "seconds": 0.0, "words": 0.0, "kept words": 0.0}
        for utterance, others in zip(aligned.utterances, _other_speakers(aligned), strict=True):
            if not isinstance(utterance.utterance.text, str):
                raise InputError(
                    "clips need a text, not tokens: give the tokens to `align` afterwards"
                )
            language = utterance.utterance.language or self.language
            utterance = replace(utterance, alignment=with_readings(utterance.alignment, language))
            words = list(clip_words(aligned, utterance, others, self.limits.min_confidence))
            breaths = [
                (x.phones[0].start, x.phones[-1].end)
                for x in utterance.alignment.words
                if is_breath(x)
            ]
            counts["words"] += sum(word.aligned.index is not None for word in words)
            for part in cut(utterance.audio, words, [*breaths, *others], self.limits):
                if part.cause:
                    times = map(utterance.in_file, (part.start, part.end))
                    text = joined(word.written for word in part.words)
                    values.append([utterance.utterance.id, *times, text, part.cause])
                    continue
                id = f"{stem}-{len(clips) + 1:04d}"
                audio = utterance.audio.excerpt(part.start, part.end)
                clips.append((f"wavs/{id}.wav", audio))
                values.append(self._line(id, audio, part, utterance))
                counts["clips"] += 1
                counts["seconds"] += audio.duration
                counts["kept words"] += len(part.words)
        files = ((name, _wav(audio, self.sample_rate or audio.rate)) for name, audio in clips)
        return Rendered(files, values, counts)

    def failed(self, failures: Iterable[Failure]) -> list[object]:
        return [[failure.id, None, None, "", failure.cause] for failure in failures]

    def summarise(self, root: Path, lines: Iterable[journal.Place]) -> Mapping[str, bytes]:
        clips, dropped = [], []
        for value, place in (value for line in lines for value in journal.values(line)):
            if isinstance(parsed := json.loads(value), list):
                dropped.append(parsed)
            else:  # sorted as a number, since a recording may have over 9,999 clips
                stem, _, number = parsed["id"].rpartition("-")
                clips.append((stem, int(number), place))
        with (
            atomic(root / METADATA) as partial_metadata,
            atomic(root / DURATIONS) as partial_durations,
            partial_metadata.open("wb") as metadata,
            partial_durations.open("wb") as durations,
        ):
            for *_, place in sorted(clips):
                clip = json.loads(place.read())
                clip["audio_filepath"] = str(root.absolute() / "wavs" / f"{clip['id']}.wav")
                metadata.write(encode(f"{clip['id']}|{clip['text']}|{clip['normalized_text']}\n"))
                durations.write(encode(json_line(clip)))
        dropped.sort(key=lambda row: (row[0], row[1] or 0))
        write_csv(root / DROPPED, _DROPPED_COLUMNS, dropped)
        return {}

    def _line(self, id: str, audio: Audio, clip: Part, source: AlignedUtterance) -> dict[str, Any]:
        """A line of durations, which is also a line of a NeMo manifest."""
        start = (audio.start - source.audio.start) / audio.rate
        words = tuple(shifted(word.aligned, start, audio.duration) for word in clip.words)
        text, alignment = joined(x.written for x in clip.words), Alignment(words, audio.duration)
        utterance = Utterance(id, Path(), text, clip.words[0].speaker or None)
        framing = replace(self.framing, sample_rate=self.sample_rate or audio.rate)
        line = durations_line(AlignedUtterance(utterance, audio, alignment), framing) | {
            "audio_filepath": "",  # `summarise` fills it in, so that the folder can be moved
            "text": text,
            "normalized_text": joined(word.spoken for word in clip.words),
            "duration": round(audio.duration, 6),
            "confidence": rounded(alignment.confidence),
            "source": source.utterance.id,
            "source_start": source.in_file(start),
        }
        language = source.utterance.language or self.language
        return line | {"language": language} if language else line


def _file_stem(id: str) -> str:
    """One name for a whole path, since TTS recipes know a clip by its file's stem."""
    stem = id.replace("/", "__").replace("|", "_")
    could_be_anothers = re.search(r"__|_/|/_|\|", id)
    return f"{stem}-{fingerprint(id)[:8]}" if could_be_anothers else stem


def _other_speakers(aligned: AlignedRecording) -> Iterator[list[Stretch]]:
    """For each aligned utterance, and in its own time, the others' speech on its channel."""
    utterances = aligned.recording.utterances
    starts = np.array([x.offset for x in utterances])
    ends = starts + [x.duration or aligned.duration for x in utterances]
    for at, outcome in enumerate(aligned.outcomes):
        if isinstance(outcome, Failure):
            continue
        stretches: list[Stretch] = []
        for other in np.flatnonzero((starts < ends[at]) & (starts[at] < ends)).tolist():
            if other != at and utterances[other].channel == utterances[at].channel:
                if isinstance(theirs := aligned.outcomes[other], Failure):
                    spans = [(0.0, ends[other] - starts[other])]
                else:
                    spans = [(x.start, x.end) for x in theirs.alignment.phones]
                shift = starts[other] - starts[at]
                stretches += [(start + shift, end + shift) for start, end in spans]
        yield stretches


def _wav(audio: Audio, rate: int) -> bytes:
    """16-bit mono, with just the number of samples that its durations were counted for."""
    length = resampled_length(audio, rate)
    samples = audio.read(rate)[:length]
    samples = np.pad(samples, (0, length - len(samples)))
    peak = max(float(np.abs(samples).max()), 1.0)  # floats and resampling can pass full scale
    whole = (samples * (2**15 / peak)).round().clip(-(2**15), 2**15 - 1).astype(np.int16)
    with soundfile.SoundFile(content := BytesIO(), "w", rate, 1, "PCM_16", format="WAV") as file:
        file.software = "aligncli segment"  # so that a corpus that holds this folder skips it
        file.write(whole)
    return content.getvalue()
