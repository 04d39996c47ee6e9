"""Transcripts with a tier for each speaker."""

import re
from bisect import bisect_right
from itertools import count, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from aligncli.corpus.audio import read_header
from aligncli.corpus.elan import parse_elan
from aligncli.corpus.records import Recording, Utterance
from aligncli.corpus.textgrid import Tier, parse_textgrid
from aligncli.errors import InputError
from aligncli.files import read_text

if TYPE_CHECKING:
    from praatio.textgrid import Textgrid

MAX_MEGABYTES = 500  # the words and phones of 24 hours take about 150
SLIGHT_OVERLAP = 0.1  # seconds
_NOTES = re.compile(r"\s*(notes?|comments?|(.* - )?(phones?|unspoken))\s*", re.IGNORECASE)
_WORDS = re.compile(r"\s*(.* - )?words?\s*", re.IGNORECASE)


def read_textgrid(path: str | Path) -> "Textgrid":
    """A TextGrid's or ELAN file's labelled intervals and points. A second `Mary` is `Mary_2`."""
    from praatio.textgrid import IntervalTier, PointTier, Textgrid

    start, end, tiers = _read_tiers(Path(path))
    grid = Textgrid(start, end)
    for name, entries, points, _ in tiers:
        kind = PointTier if points else IntervalTier
        grid.addTier(kind(name, entries, start, end), reportingMode="silence")  # type: ignore[arg-type]
    return grid


def tiered_recording(id: str, audio: Path, transcript: Path) -> Recording:
    speakers = _speech_tiers(_read_tiers(transcript)[2])
    if not speakers:
        raise InputError(f"the transcript is empty: {transcript} has no tier with speech")
    split = read_header(audio).channels == 2 and len(speakers) % 2 == 0
    spoken = sorted(
        (max(0.0, start), at, end, text)
        for at, tier in enumerate(speakers)
        for start, end, text in tier.entries
    )
    utterances = tuple(
        Utterance(
            f"{id}_{number:04d}",
            audio,
            text,
            speakers[at].name,
            start,
            end - start,
            2 * at // len(speakers) if split else None,
        )
        for number, (start, at, end, text) in enumerate(spoken, 1)
    )
    return Recording(id, audio, utterances, transcript, tuple(tier.name for tier in speakers))


def _read_tiers(path: Path) -> tuple[float, float, list[Tier]]:
    text = read_text(path, MAX_MEGABYTES)
    tiers: dict[str, Tier] = {}
    try:
        start, end, parsed = (parse_elan if path.suffix.lower() == ".eaf" else parse_textgrid)(text)
        for name, entries, points, speech in parsed:
            names = (f"{name}_{n}" if n > 1 else name for n in count(1))
            name = next(free for free in names if free not in tiers)
            entries = sorted(entries) if points else _apart(name, entries)
            tiers[name] = Tier(name, entries, points, speech)
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None
    return start, end, list(tiers.values())


def _apart(name: str, entries: list[tuple]) -> list[tuple]:
    """In order, without the slight overlaps that converters leave."""
    apart = []
    for (start, end, label), (following, *_) in pairwise([*sorted(entries), (float("inf"),)]):
        if end - following > SLIGHT_OVERLAP or min(end, following) <= start:
            problem = "overlaps the next" if end > start else "has no length"
            raise InputError(f"the interval at {start:g} s on the tier {name!r} {problem}")
        apart.append((start, min(end, following), label))
    return apart


def _speech_tiers(tiers: list[Tier]) -> list[Tier]:
    """A `words` tier is speech too, unless it only repeats what another tier says."""
    speech = [t for t in tiers if t.entries and t.speech and not _NOTES.fullmatch(t.name)]
    others = [tier for tier in speech if not _WORDS.fullmatch(tier.name)]
    return [t for t in speech if not (_WORDS.fullmatch(t.name) and _lies_within(t, others))]


def _lies_within(words: Tier, others: list[Tier]) -> bool:
    def covered(time: float, tier: Tier) -> bool:
        at = bisect_right(tier.entries, time, key=lambda entry: entry[0])
        return at > 0 and time < tier.entries[at - 1][1]

    middles = [(start + end) / 2 for start, end, _ in words.entries]
    return sum(any(covered(time, tier) for tier in others) for time in middles) > len(middles) / 2
