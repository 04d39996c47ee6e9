"""Finds aligned TextGrids, and their word and phone tiers."""

import re
from dataclasses import dataclass
from pathlib import Path

from praatio.textgrid import IntervalTier
from praatio.utilities.constants import Interval

from aligncli.corpus import read_textgrid
from aligncli.errors import InputError

_NAME = re.compile(r"(?:(?P<speaker>.*) - )?(?P<kind>word|phone)s?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class SpeakerTiers:
    words: tuple[Interval, ...] = ()
    phones: tuple[Interval, ...] = ()


def find_textgrids(folder: Path) -> dict[str, Path]:
    """By id, which is the path under the folder less the extension."""
    paths = (path for path in sorted(folder.rglob("[!.]*")) if path.suffix.lower() == ".textgrid")
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}


def read_speaker_tiers(path: Path) -> dict[str, SpeakerTiers]:
    """`NAME - words` and `NAME - phones` by name; plain `words` and `phones` are under ""."""
    found: dict[str, dict[str, tuple[Interval, ...]]] = {}
    for tier in read_textgrid(path).tiers:
        if isinstance(tier, IntervalTier) and (name := _NAME.fullmatch(tier.name.strip())):
            found.setdefault(name["speaker"] or "", {})[name["kind"].lower() + "s"] = tier.entries
    if not found:
        raise InputError(f"{path} has no tier named words or phones")
    # Beside aligned tiers, a lone `words` is the transcript that they were made from.
    aligned = {speaker: tiers for speaker, tiers in found.items() if len(tiers) == 2}
    return {speaker: SpeakerTiers(**tiers) for speaker, tiers in (aligned or found).items()}
