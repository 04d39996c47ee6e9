"""Files that are whole or absent, and their fingerprints."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path

_DIGITS = 24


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
