"""Audio files with their transcripts beside them."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from aligncli.corpus.audio import AUDIO_SUFFIXES, VIDEO_SUFFIXES
from aligncli.corpus.interview import split_turns
from aligncli.corpus.layouts.ids import duplicate
from aligncli.corpus.records import TIERED_SUFFIXES, Failure, Input, Recording, Utterance
from aligncli.corpus.tiers import tiered_recording
from aligncli.errors import InputError
from aligncli.files import read_text

TRANSCRIPT_SUFFIXES = (".lab", ".normalized.txt", ".txt", ".original.txt", ".textgrid", ".eaf")
MAX_MEGABYTES = 20
_ABOUT_THE_CORPUS = re.compile(
    r"read_?me.*|licen[cs]e.*|copying|notes?|books|chapters|speakers?(-info)?|.*(dictionary|lexicon)"
)


class Siblings:
    """One folder's audio files and transcripts, paired by name."""

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self.folder = folder
        self.audio: dict[str, list[str]] = defaultdict(list)  # file names, by stem
        self.transcripts: dict[str, str] = {}  # the preferred file's name, by stem
        self.lists: list[str] = []  # LibriSpeech's, which have a line for each audio file
        ranked = []
        for name in names:
            stem, suffix = os.path.splitext(name)
            if suffix.lower() in AUDIO_SUFFIXES:
                self.audio[stem].append(name)
            elif name.lower().endswith(".trans.txt"):
                self.lists.append(name)
            elif ends := [end for end in TRANSCRIPT_SUFFIXES if name.lower().endswith(end)]:
                end = max(ends, key=len)
                ranked.append((TRANSCRIPT_SUFFIXES.index(end), name[: -len(end)], name))
        for _, stem, name in sorted(ranked):
            self.transcripts.setdefault(stem, name)
        self._loosely = {_loose(stem): stem for stem in self.transcripts if stem not in self.audio}

    @property
    def has_transcribed_audio(self) -> bool:
        return bool(self.lists) or any(map(self._transcript_stem, self.audio))

    def read(self, prefix: str, speaker: str | None) -> Iterator[Input]:
        listed: dict[str, list[tuple[Path, str]]] = defaultdict(list)
        for name in self.lists:
            try:
                for stem, text in self._listed(path := self.folder / name):
                    listed[stem].append((path, text))
            except InputError as error:
                yield Failure(prefix + name, str(error))
        used = set()
        for stem in sorted(self.audio):
            used.add(self._transcript_stem(stem))
            yield from self._inputs(prefix + stem, stem, speaker, listed.pop(stem, []))
        for stem, ((path, _), *_) in listed.items():
            yield Failure(prefix + stem, f"no audio for this line of {path}")
        for stem, name in sorted(self.transcripts.items()):
            if stem not in used and not _ABOUT_THE_CORPUS.fullmatch(stem.lower()):
                yield Failure(prefix + stem, f"no audio beside the transcript {self.folder / name}")

    def transcript(self, stem: str) -> Path | None:
        found = self._transcript_stem(stem)
        return self.folder / self.transcripts[found] if found else None

    def _transcript_stem(self, stem: str) -> str | None:
        """Also `x.wav.txt`, and a name that differs only in case or in how accents are stored."""
        if stem in self.transcripts:
            return stem
        names = (stem, *self.audio.get(stem, ()))
        return next(filter(None, (self._loosely.get(_loose(name)) for name in names)), None)

    def _listed(self, path: Path) -> Iterator[tuple[str, str]]:
        stems = {_loose(stem): stem for stem in self.audio}
        lines = [line.split(None, 1) for line in read_text(path).split("\n") if line.strip()]
        for at, (stem, *text) in enumerate(lines):
            stem = stem if stem in self.audio else stems.get(_loose(stem), stem)
            if at or stem in self.audio or re.search(r"\d", stem):  # else a title
                yield stem, "".join(text)

    def _inputs(
        self, id: str, stem: str, speaker: str | None, lines: list[tuple[Path, str]]
    ) -> list[Input]:
        names, transcript = self.audio[stem], self.transcript(stem)
        if transcript and transcript.suffix.lower() == ".eaf":  # ELAN links a video and its sound
            names = [name for name in names if not name.lower().endswith(VIDEO_SUFFIXES)] or names
        if len(names) > 1:
            return [duplicate(id, self.folder / name, len(names)) for name in names]
        audio = self.folder / names[0]
        if transcript or not lines:
            if transcript and transcript.name.endswith(".normalized.txt"):  # LibriTTS
                speaker = stem.split("_")[0] if re.match(r"\d+_\d+_", stem) else speaker
            return [transcribed(id, audio, transcript, speaker)]
        if len(lines) > 1:
            return [duplicate(id, f"a line of {path}", len(lines)) for path, _ in lines]
        speaker = stem.split("-")[0] if "-" in stem else speaker
        return [plain_recording(id, audio, lines[0][1], speaker, lines[0][0])]


def read_single(audio: Path, text: str | None) -> Input:
    id = audio.stem
    if text is not None:
        return plain_recording(id, audio, text, None, None)
    if transcript := transcript_beside(audio):
        return transcribed(id, audio, transcript, None)
    related = [
        path.name
        for path in audio.parent.iterdir()
        if path.name.lower().endswith(TRANSCRIPT_SUFFIXES)
    ]
    inputs = Siblings(audio.parent, [audio.name, *related]).read("", None)
    return next((each for each in inputs if each.id == id), transcribed(id, audio, None, None))


def transcript_beside(audio: Path) -> Path | None:
    """Without listing the folder, which may be large."""
    ends = (end.replace("textgrid", "TextGrid") for end in TRANSCRIPT_SUFFIXES)
    paths = (audio.with_suffix(cased) for end in ends for cased in (end, end.lower(), end.upper()))
    return next((path for path in paths if os.path.isfile(path)), None)


def transcribed(id: str, audio: Path, transcript: Path | None, speaker: str | None) -> Input:
    if transcript is None:
        return Failure(id, f"no transcript for {audio}", audio)
    try:
        if transcript.suffix.lower() in TIERED_SUFFIXES:
            return tiered_recording(id, audio, transcript)
        return plain_recording(id, audio, read_text(transcript, MAX_MEGABYTES), speaker, transcript)
    except InputError as error:
        return Failure(id, str(error))


def plain_recording(
    id: str, audio: Path, text: str, speaker: str | None, transcript: Path | None
) -> Input:
    text, turns = split_turns(text.strip())
    if not text:
        return Failure(id, f"the transcript of {audio} is empty", audio)
    speakers = tuple(dict.fromkeys(turn.speaker for turn in turns))
    return Recording(id, audio, (Utterance(id, audio, text, speaker),), transcript, speakers, turns)


def _loose(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
