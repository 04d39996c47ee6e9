"""CMUdict, searched where it lies: parsing all of it would take longer than a short alignment."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from aligncli.text.word import Pronunciation


def package_file(package: str, name: str) -> Path:
    """A data file of an installed package, found without running the package."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {package!r}")
    return Path(spec.origin).parent / name


@cache
def _sorted_lines() -> list[bytes]:
    return sorted(package_file("cmudict", "data/cmudict.dict").read_bytes().splitlines())


def starting_with(prefix: str) -> Iterator[Pronunciation]:
    lines, start = _sorted_lines(), prefix.encode(errors="replace")
    at = bisect_left(lines, start)
    while at < len(lines) and lines[at].startswith(start):
        yield tuple(lines[at].partition(b"#")[0].decode().split()[1:])
        at += 1


@lru_cache(4096)
def look_up(word: str) -> tuple[Pronunciation, ...]:
    """A lower-case word's entries, which are the lines `word PHONES` and `word(2) PHONES`."""
    return tuple(dict.fromkeys([*starting_with(word + " "), *starting_with(word + "(")]))
