"""A Kaldi data folder: `wav.scp`, `text`, and perhaps `utt2spk` and `segments`."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from aligncli.corpus.records import Failure, Input, Recording, Utterance
from aligncli.errors import InputError
from aligncli.files import read_text


class _Table(dict[str, list[str]]):
    """Lines of `id value`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        for line in read_text(path).split("\n") if path.exists() else ():
            if line.strip():
                id, *value = line.strip().split(None, 1)
                self.setdefault(id, []).append("".join(value))

    def value(self, id: str) -> str | None:
        if len(values := self.get(id, [])) > 1:
            raise InputError(f"duplicate id: {id} is on {len(values)} lines of {self.path}")
        return values[0] if values else None


def read_kaldi(folder: Path) -> Iterator[Input]:
    names = "wav.scp", "text", "utt2spk", "segments"
    wavs, texts, speakers, segments = (_Table(folder / name) for name in names)
    grouped: dict[str, list[Utterance]] = defaultdict(list)
    for id in {**(segments or wavs), **texts}:
        try:
            if (segment := segments.value(id) if segments else f"{id} 0 -1") is None:
                raise InputError(f"no audio: {id} is not in {segments.path}")
            recording, offset, duration, channel = _parse_segment(segment)
            audio, speaker = _audio(wavs, recording), speakers.value(id) or None
            if not (text := texts.value(id)):
                cause = f"no transcript: {texts.path} has no text for {id}"
                yield Failure(id, cause, None if segments else audio)
                continue
            utterance = Utterance(id, audio, text, speaker, offset, duration, channel)
            if segments:
                grouped[recording].append(utterance)
            else:
                yield Recording(id, audio, (utterance,), texts.path)
        except InputError as error:
            yield Failure(id, str(error))
    for id, utterances in grouped.items():
        yield from _segmented(id, utterances, texts.path)
    segmented = {value.split()[0] for values in segments.values() for value in values if value}
    for id in wavs if segments else ():
        if id not in segmented:
            yield Failure(id, f"no transcript: {segments.path} has no segment of {id}")


def _parse_segment(segment: str) -> tuple[str, float, float | None, int | None]:
    """`recording start end`, and perhaps a channel from 0. An end of -1 is the file's end."""
    try:
        recording, first, last, *more = segment.split()
        start, end, channel = float(first), float(last), int(more[0]) if more else None
        if len(more) < 2 and 0 <= start < (math.inf if end == -1 else end) and end < math.inf:
            return recording, start, None if end == -1 else end - start, channel
    except ValueError:
        pass
    raise InputError(f"the segment {segment[:80]!r} is not a recording, a start and a later end")


def _audio(wavs: _Table, recording: str) -> Path:
    if not (entry := wavs.value(recording)):
        raise InputError(f"no audio: {recording} is not in {wavs.path}")
    if entry.endswith("|"):
        raise InputError(
            f"the entry for {recording} in {wavs.path} is a shell command, which is never run; "
            "give the audio file's path"
        )
    # Kaldi's paths start from the recipe's folder, which is usually two above the data folder.
    folder = wavs.path.parent
    for base in (Path(), folder, *folder.absolute().parents[:2]):
        try:
            if (base / entry).is_file():
                return base / entry
        except OSError:
            continue
    raise InputError(f"no audio: cannot find {entry}")


def _segmented(id: str, utterances: list[Utterance], transcript: Path) -> Iterator[Recording]:
    """One recording. A segment that overlaps its speaker's previous one becomes another."""
    if all(each.speaker in (None, each.id) for each in utterances):  # Kaldi's way of not knowing
        utterances = [replace(each, speaker=None) for each in utterances]
    else:
        utterances = [replace(each, speaker=each.speaker or "unknown") for each in utterances]
    ends: dict[str | None, float] = {}
    fitting, apart = [], []
    for utterance in sorted(utterances, key=lambda utterance: utterance.offset):
        if utterance.offset < ends.get(utterance.speaker, 0) - 1e-6:
            apart.append(utterance)
        else:
            fitting.append(utterance)
            ends[utterance.speaker] = utterance.offset + (utterance.duration or math.inf)
    speakers = tuple(filter(None, ends))
    yield Recording(id, fitting[0].audio_path, tuple(fitting), transcript, speakers)
    for utterance in apart:
        yield Recording(utterance.id, utterance.audio_path, (utterance,), transcript)
