"""Chooses the decoder for an audio file, and caches its header."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aligncli.corpus.audio.decoder import BLOCK_SAMPLES, Decoder, Header, Unsupported
from aligncli.corpus.audio.sndfile import SndfileDecoder
from aligncli.corpus.audio.unpacked import UnpackedDecoder
from aligncli.errors import InputError

VIDEO_SUFFIXES = (".mp4", ".webm", ".mov", ".mkv", ".m4v", ".avi", ".mpg", ".mpeg", ".3gp")
LOSSLESS_SUFFIXES = (
    ".wav",
    ".flac",
    ".wave",
    ".bwf",
    ".w64",
    ".rf64",
    ".aiff",
    ".aif",
    ".sph",
    ".wv",
)
AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a", ".sph", ".aif", ".aiff", ".aifc", ".au"),
    *(".snd", ".caf", ".w64", ".rf64", ".bwf", ".wave", ".nist", ".oga", ".voc", ".mp2", ".aac"),
    *(".m4b", ".mka", ".weba", ".wma", ".amr", ".ac3", ".wv", *VIDEO_SUFFIXES),
)

Opener = Callable[[Path], Decoder]


class _Version(NamedTuple):
    """A file as it is now: a key for caches that a rewritten file does not match."""

    path: Path
    inode: int
    size: int
    modified: int


# Seeking in some formats means scanning from the start, unless the file was left open. So the
# last file of which a later part was read stays open, for the process that opened it.
_left_open: dict[tuple[int, _Version], Decoder] = {}


def read_header(path: Path) -> Header:
    with _naming(path):
        return _measure(_version(path))[0]


def read_blocks(path: Path, start: int, count: int) -> Iterator[np.ndarray]:
    with _naming(path):
        version = _version(path)
        header, from_start, from_later = _measure(version)
        key = os.getpid(), version
        reused = _left_open.pop(key, None) if start else None
        decoder = reused or (from_later if start else from_start)(path)
        try:
            yield from decoder.read(start, count, BLOCK_SAMPLES // header.channels)
        except BaseException:
            decoder.close()
            raise
        if start:
            for stale in list(_left_open):
                if dropped := _left_open.pop(stale, None):  # another thread may have taken it
                    dropped.close()
            _left_open[key] = decoder
        else:
            decoder.close()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, InputError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


def _version(path: Path) -> _Version:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError("it is not a file")
    if not status.st_size:
        raise InputError("the file is empty")
    if not os.access(path, os.R_OK):
        raise InputError("permission denied")
    return _Version(path, status.st_ino, status.st_size, status.st_ctime_ns)


@lru_cache(1024)
def _measure(version: _Version) -> tuple[Header, Opener, Opener]:
    """The header, what reads the file from its start, and what reads a later part."""
    try:
        with closing(SndfileDecoder(version.path)) as decoder:
            header, seekable = decoder.measure(), decoder.seekable
            first: Opener = SndfileDecoder
            # mpg123 prints errors after a seek.
            later = _open_with_ffmpeg if decoder.file.format == "MP3" else first
    except Unsupported:
        with closing(_open_with_ffmpeg(version.path)) as other:
            header, seekable = other.measure(), other.seekable
            first = later = _open_with_ffmpeg
    return header, first, later if seekable else lambda _: _unpacked(version, first, header)


@lru_cache(2)  # a run works through one file's segments before the next file's
def _unpacked(version: _Version, opener: Opener, header: Header) -> Decoder:
    return UnpackedDecoder(opener(version.path), header)


def _open_with_ffmpeg(path: Path) -> Decoder:
    from aligncli.corpus.audio.ffmpeg import FfmpegDecoder  # slow to import

    return FfmpegDecoder(path)
