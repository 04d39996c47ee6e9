"""Finds the word and phone tiers of an aligned TextGrid."""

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
