"""WAV, FLAC, MP3, Ogg and the rest of what libsndfile reads."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from aligncli.corpus.audio.decoder import (
    CUT_SHORT,
    PREROLL_SECONDS,
    Header,
    Unsupported,
    check_limits,
)
from aligncli.errors import InputError

UNKNOWN_LENGTH = 2**63 - 1
SHORT_SECONDS = 60  # in such a file, reading it all finds a missing end soon enough
MP3_TAIL = 2304  # two frames, which is how far off libsndfile's estimate of a length tends to be

# libsndfile reads what there is and tells only its log that the header said otherwise.
_WRONG_SIZE = re.compile(r"(?:data|SSND|Data Size|[Rr]iff(?: size)?) *: (\d+) \(should be (\d+)\)")
_STRAY_BYTES = re.compile(r"(?:Unknown chunk marker \(\w+\)|Have 0 marker) at position (\d+)")


class _ForwardFile(soundfile.SoundFile):
    def seekable(self) -> bool:
        """Otherwise soundfile seeks after each read, which is slow and puts clicks into MP3."""
        return False


class SndfileDecoder:
    def __init__(self, path: Path) -> None:
        self.path, self.position = path, 0
        try:
            self.file = _ForwardFile(path)
        except soundfile.LibsndfileError as error:
            raise Unsupported(error.error_string) from None
        except (TypeError, UnicodeError) as error:  # a name that ends in .raw, or is not text
            raise Unsupported(str(error)) from None
        self.lossy = self.file.format in ("MP3", "OGG")
        self.seekable = soundfile.SoundFile.seekable(self.file)

    def measure(self) -> Header:
        rate, length = self.file.samplerate, self.file.frames
        if length == UNKNOWN_LENGTH:
            raise Unsupported("its length is unknown")
        if self.file.format == "MP3":
            length = self._mp3_length()
        elif self.file.subtype.startswith("MPEG"):  # inside a WAV file, where libsndfile guesses
            self._check_sizes()
            raise Unsupported("its length is unknown")
        check_limits(rate, length)
        self._check_sizes()
        if self.file.format == "FLAC" and length > SHORT_SECONDS * rate:
            next(self.read(length - 1, 1, 1))
        return Header(rate, self.file.channels, length)

    def read(self, start: int, count: int, size: int) -> Iterator[np.ndarray]:
        try:
            if start != self.position:
                preroll = round(PREROLL_SECONDS * self.file.samplerate) if self.lossy else 0
                if not 0 < start - self.position <= preroll:
                    self.position = self.file.seek(max(0, start - preroll))
                self._take(start - self.position)
            for at in range(0, count, size):
                yield self._take(min(size, count - at))
        except soundfile.LibsndfileError:
            raise InputError(CUT_SHORT) from None

    def close(self) -> None:
        self.file.close()

    def _take(self, count: int) -> np.ndarray:
        # NumPy converts 16-bit samples faster than libsndfile does.
        block = self.file.read(count, "int16" if self.file.subtype == "PCM_16" else "float32", True)
        if len(block) < count:
            raise InputError(CUT_SHORT)
        self.position += count
        return block

    def _check_sizes(self) -> None:
        log, size = self.file.extra_info, self.path.stat().st_size
        for said, held in _WRONG_SIZE.findall(log):
            if int(said) - int(held) > 1024 and not _is_placeholder(int(said)):
                raise InputError(CUT_SHORT)
        if self.file.format == "NIST" and _sphere_samples(self.path) > self.file.frames + 1024:
            raise InputError(CUT_SHORT)
        if (stray := _STRAY_BYTES.search(log)) and size - int(stray[1]) > max(8192, size // 20):
            raise InputError("it is damaged: it holds more audio than its header says")

    def _mp3_length(self) -> int:
        """An MP3 file need not state its length, and libsndfile never reads past its guess."""
        claimed = self.file.frames
        stated, held = _mp3_sizes(self.path)
        if stated and stated > 1.05 * held:
            raise InputError(CUT_SHORT)
        if stated and held - stated < 4096:  # the rest is tags, and not a second file
            return claimed
        if stated or claimed > SHORT_SECONDS * self.file.samplerate:  # perhaps several, joined
            raise Unsupported("its length is unknown")
        try:
            start = self.file.seek(max(0, claimed - MP3_TAIL))
            length = start + len(self.file.read(MP3_TAIL, "float32"))
        except soundfile.LibsndfileError as error:
            raise Unsupported(error.error_string) from None
        if not start < length < claimed:
            raise Unsupported("its length is unknown")
        return length


def _is_placeholder(size: int) -> bool:
    """A program that writes to a pipe cannot know the size, and puts about 2 or 4 GB."""
    return 0x7EFF0000 <= size <= 0x7F000100 or any(-8192 <= size - 2**n <= 64 for n in (31, 32))


def _sphere_samples(path: Path) -> int:
    """In each channel, by the header. libsndfile goes by the file's size instead."""
    with path.open("rb") as file:
        stated = re.search(rb"\nsample_count -i (\d+)", file.read(1024))
    return int(stated[1]) if stated else 0


def _mp3_sizes(path: Path) -> tuple[int | None, int]:
    """The bytes of audio that a Xing or Info frame states, and those after the ID3v2 tag."""
    with path.open("rb") as file:
        head, start = file.read(10), 0
        if head.startswith(b"ID3"):
            start = 10 + sum(byte << 7 * at for at, byte in enumerate(reversed(head[6:])))
        file.seek(start)
        frame = re.search(
            rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", file.read(2048), re.S
        )
    return int.from_bytes(frame[1]) if frame else None, path.stat().st_size - start
