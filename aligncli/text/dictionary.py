"""The user's pronunciation dictionary."""

import re
from pathlib import Path

from aligncli.text.files import read_text
from aligncli.text.word import Pronunciation


def read_dictionary(path: str | Path) -> dict[str, tuple[Pronunciation, ...]]:
    entries: dict[str, tuple[Pronunciation, ...]] = {}
    for line in read_text(path).splitlines():
        if line.strip() and not line.startswith(";;;"):
            word, *phones = line.split()
            word = re.sub(r"\(\d+\)$", "", word).lower()
            entries[word] = (*entries.get(word, ()), tuple(phones))
    return entries
