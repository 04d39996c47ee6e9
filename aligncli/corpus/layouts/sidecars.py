"""Audio files with their transcripts beside them."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from aligncli.corpus.audio import AUDIO_SUFFIXES, LOSSLESS_SUFFIXES, VIDEO_SUFFIXES, read_header
from aligncli.corpus.layouts.ids import duplicate
from aligncli.corpus.layouts.reader import (
    CORPUS_SUFFIXES,
    TRANSCRIPT_SUFFIXES,
    RecordingReader,
    untranscribed,
)
from aligncli.corpus.records import TIERED_SUFFIXES, Failure, Input
from aligncli.corpus.transcripts import SUBTITLE_SUFFIXES, UNREADABLE_SUFFIXES
from aligncli.errors import InputError
from aligncli.files import read_text

SAME_LENGTH = 1.0  # seconds by which two encodings of one recording may differ
_DOUBLE_SUFFIXES = tuple(end for end in TRANSCRIPT_SUFFIXES if end.count(".") > 1)
_ABOUT_THE_CORPUS = re.compile(
    r"read_?me.*|licen[cs]e.*|copying|notes?|books|chapters|speakers?(-info)?|.*(dictionary|lexicon)"
)


class Siblings:
    """One folder's audio files and transcripts, paired by name."""

    def __init__(self, folder: Path, names: Iterable[str], in_output: bool = False) -> None:
        """`in_output`: an earlier run wrote here, so a TextGrid without audio is no fault."""
        self.folder, self.in_output = folder, in_output
        # File names, by stem.
        self.audio: dict[str, list[str]] = defaultdict(list)
        self.transcripts: dict[str, list[str]] = defaultdict(list)  # the preferred one first
        self._others: dict[str, list[str]] = defaultdict(list)  # `x.pdf` and `x.en.srt` under `x`
        self.lists: list[str] = []  # LibriSpeech's, which have a line for each audio file
        ranked = []
        for name in names:
            stem, suffix = os.path.splitext(name)
            lower = name.lower()
            if suffix.lower() in AUDIO_SUFFIXES:
                self.audio[stem].append(name)
            elif lower.endswith(".trans.txt"):
                self.lists.append(name)
            elif (end := suffix.lower()) in TRANSCRIPT_SUFFIXES:
                if lower.endswith(_DOUBLE_SUFFIXES):
                    end = next(filter(lower.endswith, _DOUBLE_SUFFIXES))
                ranked.append((TRANSCRIPT_SUFFIXES.index(end), name[: -len(end)], name))
                if end in SUBTITLE_SUFFIXES and "." in stem:
                    self._others[stem.rpartition(".")[0]].append(name)
            else:
                self._others[stem].append(name)
        for _, stem, name in sorted(ranked):
            self.transcripts[stem].append(name)
        self._loosely = {_loose(stem): stem for stem in self.transcripts if stem not in self.audio}

    @property
    def has_transcribed_audio(self) -> bool:
        """Not counting files such as `x.json`, which may be about the audio and no more."""
        preferred = (name for stem in self.audio for name in self._transcripts_of(stem)[:1])
        return bool(self.lists) or any(x.lower().endswith(CORPUS_SUFFIXES) for x in preferred)

    def read(self, prefix: str, speaker: str | None, reader: RecordingReader) -> Iterator[Input]:
        listed: dict[str, list[tuple[Path, str]]] = defaultdict(list)
        for name in self.lists:
            try:
                for stem, text in self._listed(path := self.folder / name):
                    listed[stem].append((path, text))
            except InputError as error:
                yield Failure(prefix + name, str(error))
        used = set()
        for stem in sorted(self.audio):
            used.update(self._transcripts_of(stem))
            yield from self._inputs(prefix + stem, stem, speaker, listed.pop(stem, []), reader)
        for stem, ((path, _), *_) in listed.items():
            yield Failure(prefix + stem, f"no audio for this line of {path}")
        for stem, (name, *_) in sorted(self.transcripts.items()):
            if name not in used and self._needs_audio(stem.lower(), name.lower()):
                yield Failure(prefix + stem, f"no audio beside the transcript {self.folder / name}")

    def _needs_audio(self, stem: str, name: str) -> bool:
        written = self.in_output and name.endswith(TIERED_SUFFIXES)
        return name.endswith(CORPUS_SUFFIXES) and not (written or _ABOUT_THE_CORPUS.fullmatch(stem))

    def _transcripts_of(self, stem: str) -> list[str]:
        """Also `x.wav.txt`, and a name that differs only in case or in how accents are stored."""
        if not self._loosely:
            return self.transcripts.get(stem, [])
        alike = (self._loosely.get(_loose(name)) for name in (stem, *self.audio[stem]))
        names = [
            name for each in (stem, *filter(None, alike)) for name in self.transcripts.get(each, ())
        ]
        return sorted(names, key=lambda name: not name.lower().endswith(CORPUS_SUFFIXES))

    def _listed(self, path: Path) -> Iterator[tuple[str, str]]:
        stems = {_loose(stem): stem for stem in self.audio}
        lines = [line.split(None, 1) for line in read_text(path).split("\n") if line.strip()]
        for at, (stem, *text) in enumerate(lines):
            stem = stem if stem in self.audio else stems.get(_loose(stem), stem)
            if at or stem in self.audio or re.search(r"\d", stem):  # else a title
                yield stem, "".join(text)

    def _inputs(
        self,
        id: str,
        stem: str,
        speaker: str | None,
        lines: list[tuple[Path, str]],
        reader: RecordingReader,
    ) -> list[Input]:
        others = self._others.get(stem, [])
        subtitles = [  # such as x.en.srt
            name
            for name in others
            if name.lower().endswith(SUBTITLE_SUFFIXES)
            if os.path.splitext(name)[0] not in self.audio
        ]
        names = self._transcripts_of(stem) + subtitles * (len(subtitles) == 1)
        transcript = reader.choose(self.folder / name for name in names)
        if lines and transcript:
            own = transcript.name.lower().endswith(CORPUS_SUFFIXES)
            transcript = transcript if own and not reader.is_output(transcript) else None
        audio, *clashing = self._best_audio(stem)
        if clashing:
            return [duplicate(id, path, 1 + len(clashing)) for path in sorted([audio, *clashing])]
        if transcript:
            if transcript.name.endswith(".normalized.txt"):  # LibriTTS
                speaker = stem.split("_")[0] if re.match(r"\d+_\d+_", stem) else speaker
            return [reader.from_file(id, audio, transcript, speaker)]
        if not lines:
            return [untranscribed(id, audio, others)]
        if len(lines) > 1:
            return [duplicate(id, f"a line of {path}", len(lines)) for path, _ in lines]
        speaker = stem.split("-")[0] if "-" in stem else speaker
        return [reader.from_text(id, audio, lines[0][1], speaker, lines[0][0])]

    def _best_audio(self, stem: str) -> list[Path]:
        """The lossless copy of a recording, followed by any namesakes that are not copies of it."""
        paths = [self.folder / name for name in self.audio[stem]]
        if len(paths) == 1:
            return paths
        order = (*LOSSLESS_SUFFIXES, *AUDIO_SUFFIXES)
        paths.sort(key=lambda path: order.index(path.suffix.lower()))
        seconds = {}
        # A video and its sound need not be equally long, as ELAN's often are not.
        for path in [x for x in paths if x.suffix.lower() not in VIDEO_SUFFIXES] or paths:
            with suppress(InputError):
                header = read_header(path)
                seconds[path] = header.length / header.rate
        best = next(iter(seconds), paths[0])
        return [best, *(x for x in seconds if abs(seconds[x] - seconds[best]) > SAME_LENGTH)]


def read_beside(id: str, audio: Path, speaker: str | None, reader: RecordingReader) -> Input:
    """A manifest's audio file. Its folder is not listed, since that would be done for every row."""
    ends = (end.replace("textgrid", "TextGrid") for end in TRANSCRIPT_SUFFIXES)
    paths = (audio.with_suffix(cased) for end in ends for cased in (end, end.lower(), end.upper()))
    if transcript := reader.choose(path for path in paths if os.path.isfile(path)):
        return reader.from_file(id, audio, transcript, speaker)
    documents = (audio.with_suffix(end) for end in (*UNREADABLE_SUFFIXES, ".xml"))
    return untranscribed(id, audio, [path.name for path in documents if os.path.isfile(path)])


def read_single(audio: Path, reader: RecordingReader) -> Input:
    """A corpus that is one audio file, paired just as it would be in its folder."""
    stem = _loose(audio.stem)
    related = [
        name
        for name in sorted(os.listdir(audio.parent))
        if name.lower().endswith(".trans.txt")
        or (_loose(name).startswith(f"{stem}.") and not name.lower().endswith(AUDIO_SUFFIXES))
    ]
    siblings = Siblings(audio.parent, [name for name in related if name != audio.name])
    siblings.audio[audio.stem] = [audio.name]  # whatever its suffix
    return next(each for each in siblings.read("", None, reader) if each.id == audio.stem)


def _loose(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
