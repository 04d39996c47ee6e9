"""16-bit WAV, written front to back so that it can go down a pipe, and signed as ours."""

import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from aligncli.errors import InputError

_FORMAT = struct.Struct("<4sI4s4sIHHIIHH")
_SIGNATURE = struct.pack("<4sI4s4sI18s", b"LIST", 30, b"INFO", b"ISFT", 18, b"aligncli resynth")


def encode(blocks: Iterable[np.ndarray], length: int, rate: int, channels: int) -> Iterator[bytes]:
    """`blocks` are [samples, channels] and hold `length` samples in all."""
    width = 2 * channels
    total = _FORMAT.size + len(_SIGNATURE) + length * width
    if total >= 2**32:
        raise InputError(f"a WAV file like this holds at most {2**32 / width / rate / 3600:.1f} h")
    layout = (1, channels, rate, rate * width, width, 16)
    header = _FORMAT.pack(b"RIFF", total, b"WAVE", b"fmt ", 16, *layout)
    header += _SIGNATURE + struct.pack("<4sI", b"data", length * width)
    for block in blocks:
        # The header waits for the first block, so that an input that fails writes nothing.
        yield header + (block * 32768).round().clip(-32768, 32767).astype("<i2").tobytes()
        header = b""


def is_ours(path: Path) -> bool:
    """Whether `encode` made this file, which can then be replaced without loss."""
    with path.open("rb") as file:
        return file.read(_FORMAT.size + len(_SIGNATURE)).endswith(_SIGNATURE)
