"""CMUdict, searched where it lies: parsing all of it would take longer than a short alignment."""

from bisect import bisect_left
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from aligncli.text.word import Pronunciation

VOWELS = "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW"
CONSONANTS = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH"
ARPABET = tuple(sorted([v + s for v in VOWELS.split() for s in "012"] + CONSONANTS.split()))


def package_file(package: str, name: str) -> Path:
    """A data file of an installed package, found without running the package."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {package!r}")
    return Path(spec.origin).parent / name


@cache
def _sorted_lines() -> list[bytes]:
    return sorted(package_file("cmudict", "data/cmudict.dict").read_bytes().splitlines())


def look_up(word: str) -> tuple[Pronunciation, ...]:
    """A lower-case word's entries, which are the lines `word PHONES` and `word(2) PHONES`."""
    lines, key = _sorted_lines(), word.encode(errors="replace")
    found = []
    for prefix in key + b" ", key + b"(":
        at = bisect_left(lines, prefix)
        while at < len(lines) and lines[at].startswith(prefix):
            found.append(tuple(lines[at].partition(b"#")[0].decode().split()[1:]))
            at += 1
    return tuple(dict.fromkeys(found))
