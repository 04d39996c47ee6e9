"""The interface that soundfile and PyAV are both read through, and the limits on audio."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from aligncli.errors import InputError

MAX_HOURS = 24
MIN_RATE, MAX_RATE = 2000, 768000
BLOCK_SAMPLES = 2**19  # over all channels: small enough to stay in the processor's cache
PREROLL_SECONDS = 0.5  # decoded and dropped after a seek, since lossy frames depend on earlier ones
CUT_SHORT = "it is damaged or cut short: its header promises more audio than it holds"


class Header(NamedTuple):
    rate: int
    channels: int
    length: int  # samples in each channel


class Decoder(Protocol):
    """An open file. Its methods raise `InputError`."""

    seekable: bool  # otherwise `read` must start at 0

    def measure(self) -> Header:
        """The header, with a length that has been checked against the file."""

    def read(self, start: int, count: int, size: int) -> Iterator[np.ndarray]:
        """Exactly `count` samples, as [about `size`, channels] blocks of int16 or float32."""

    def close(self) -> None: ...


class Unsupported(InputError):
    """This library cannot read the file, though another may."""


def check_limits(rate: int, length: float) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"its sample rate, {rate} Hz, is outside {MIN_RATE} to {MAX_RATE} Hz")
    if length > MAX_HOURS * 3600 * rate:
        hours = length / rate / 3600
        raise InputError(f"it lasts {hours:.1f} hours, and the limit is {MAX_HOURS} hours")
