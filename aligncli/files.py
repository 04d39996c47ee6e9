"""Reading text files, writing files atomically, and hashing them."""

import errno
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from tempfile import gettempdir

from aligncli.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the strictest first
MAX_MEGABYTES = 1000
_DIGITS = 24  # of a hash: short enough for a journal, and still never equal by chance


def decode(data: bytes) -> str:
    """The text, with every kind of line end as "\\n"."""
    text = data.decode() if data.isascii() else _detected(data)  # most transcripts are ASCII
    if text is None or text.count("\0") > len(text) / 10:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")


def _detected(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # Phonetic symbols look like a mess to the detector, so it may only ask what decodes.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, steps=1, chunk_size=32)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    return None if match is None else str(match)


def read_text(path: str | Path, max_megabytes: int = MAX_MEGABYTES) -> str:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path is slow to make)
            if os.fstat(file.fileno()).st_size > max_megabytes * 10**6:
                raise InputError(f"it is larger than the limit of {max_megabytes} MB")
            return decode(file.readall())
    except (OSError, InputError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A hidden file to write, which then takes `path`'s place.

    Its name is fixed, so the next attempt clears away whatever a killed one left.
    """
    partial = path.with_name(f".{path.name}.part")
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield partial
        partial.replace(path)
    except BaseException:
        with suppress(OSError):
            partial.unlink()
        raise


def write_atomically(path: Path, content: bytes) -> None:
    with atomic(path) as partial:
        partial.write_bytes(content)


@contextmanager
def naming_full_tmpdir() -> Iterator[None]:
    """For code that writes temporary files, whose errors would not say which disk is full."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        message = f"the temporary folder {gettempdir()} is full: set TMPDIR to one with more room"
        raise OSError(error.errno, message) from None


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:_DIGITS]


def fingerprint(*values: object) -> str:
    """Of values whose repr shows all of their content."""
    return digest(ascii(values).encode())


def digest_file(path: Path) -> str | None:
    """None if it is missing, or empty, as a power cut can leave it."""
    try:
        with path.open("rb", buffering=0) as file:
            found = file_digest(file, sha256).hexdigest()[:_DIGITS]
            return found if file.tell() else None
    except (FileNotFoundError, NotADirectoryError):
        return None
