"""Word and phone tiers, as a TextGrid or as MFA's JSON."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from praatio.utilities.constants import INTERVAL_TIER, POINT_TIER

from aligncli.corpus import textgrid as praat
from aligncli.corpus.tiers import SPACER, read_tiers
from aligncli.outputs.aligned import TICKS, AlignedRecording
from aligncli.outputs.plain import one_line

Interval = tuple[float, float, str]
Tier = tuple[str, str, list[Any]]  # praatio's class, the name, and the intervals or points


@dataclass(slots=True)
class _Speaker:
    words: list[Interval] = field(default_factory=list)
    phones: list[Interval] = field(default_factory=list)
    unspoken: dict[float, list[str]] = field(default_factory=lambda: defaultdict(list))


def textgrid(
    aligned: AlignedRecording, short: bool = False, silence: str = "", own_tiers: bool = True
) -> str:
    pairs, others = named_tiers(aligned, own_tiers)
    times = [time for *_, entries in others for entry in entries for time in entry[:-1]]
    start, end = min([0, *times]), max([aligned.duration, *times])
    tiers = [_gapless(tier, start, end, one_line(silence)) for tier in pairs]
    tiers += [_gapless(tier, start, end, "") for tier in _spaced(others)]
    return praat.format_textgrid(start, end, tiers, short)


def mfa_json(aligned: AlignedRecording) -> str:
    pairs, _ = named_tiers(aligned, own_tiers=False)
    tiers = {name: {"type": "interval", "entries": entries} for _, name, entries in pairs}
    return (
        json.dumps({"start": 0, "end": aligned.duration, "tiers": tiers}, ensure_ascii=False) + "\n"
    )


def named_tiers(aligned: AlignedRecording, own_tiers: bool) -> tuple[list[Tier], list[Tier]]:
    """Each speaker's words and phones; and the transcript's own tiers, then any unspoken words.

    Pauses are left out. A name that the transcript has taken gets `aligned` in front.
    """
    path = aligned.recording.tiers_path if own_tiers else None
    others: list[Tier] = [
        (POINT_TIER if tier.points else INTERVAL_TIER, tier.name, tier.entries)
        for tier in (read_tiers(path)[2] if path else ())
        if tier.entries or not SPACER.fullmatch(tier.name)
    ]
    taken = {name for _, name, _ in others}

    def free(name: str) -> str:
        while name in taken:
            name = f"aligned {name}" if " - " in name else f"aligned - {name}"
        taken.add(name)
        return name

    pairs: list[Tier] = []
    unspoken = defaultdict(list)  # Praat allows one point at a time, so a passage shares one
    speakers = _speakers(aligned)
    for name, speaker in speakers.items():
        prefix = f"{one_line(name)} - " if len(speakers) > 1 else ""
        pairs.append((INTERVAL_TIER, free(prefix + "words"), speaker.words))
        pairs.append((INTERVAL_TIER, free(prefix + "phones"), speaker.phones))
        for time, words in speaker.unspoken.items():
            unspoken[time].append(prefix + " ".join(words))
    if points := [(time, " ".join(passages)) for time, passages in sorted(unspoken.items())]:
        if any(kind == POINT_TIER for kind, _, _ in others):
            others.append(
                (INTERVAL_TIER, free("unspoken"), _as_intervals(points, aligned.duration))
            )
        else:
            others.append((POINT_TIER, free("unspoken"), points))
    others.sort(key=lambda tier: tier[0] == POINT_TIER)  # new-fave allows one, and only at the end
    return pairs, others


def _as_intervals(points: list[tuple[float, str]], duration: float) -> list[Interval]:
    """The millisecond that each point lies in."""
    labels = defaultdict(list)
    for time, label in points:
        labels[min(int(time * 1000), int(duration * 1000) - 1)].append(label)
    return [(ms / 1000, (ms + 1) / 1000, " ".join(each)) for ms, each in labels.items()]


def _spaced(tiers: list[Tier]) -> list[Tier]:
    """With an empty tier between each two.

    new-fave takes every second tier for phones, whatever its name, and ignores an odd last one.
    It finds no vowels in an empty tier, and cannot read points anywhere but in that last one.
    """
    spaced = tiers[:1]
    for number, tier in enumerate(tiers[1:], 1):
        spaced += [(INTERVAL_TIER, f"spacer {number}", []), tier]
    return spaced


def _speakers(aligned: AlignedRecording) -> dict[str, _Speaker]:
    speakers = defaultdict(_Speaker, {name: _Speaker() for name in aligned.recording.speakers})
    last = aligned.duration
    for utterance in aligned.utterances:
        in_file = utterance.in_file
        end = in_file(0)
        for name, word in aligned.speakers(utterance):
            speaker, label = speakers[name], one_line(word.word)
            if not word.phones:
                speaker.unspoken[end].append(label)
                continue
            # Segments are cut at whole samples, so neighbours can overlap by a hair.
            start = end = max(
                in_file(word.phones[0].start), speaker.words[-1][1] if speaker.words else 0
            )
            for phone in word.phones:
                edge = in_file(phone.end)
                edge = last if (last - edge) * TICKS < 0.999 else edge  # leave no sliver
                if edge > end:
                    speaker.phones.append((end, edge, one_line(phone.label)))
                    end = edge
            if end > start:
                speaker.words.append((start, end, label))
    return speakers


def _gapless(tier: Tier, start: float, end: float, pause: str) -> praat.Tier:
    """With an interval labelled `pause` in every gap from `start` to `end`, as Praat requires."""
    kind, name, entries = tier
    if kind == POINT_TIER:
        return praat.Tier(name, entries, points=True)
    filled = []
    for entry in entries:
        if entry[0] > start:
            filled.append((start, entry[0], pause))
        filled.append(entry)
        start = entry[1]
    return praat.Tier(name, filled + [(start, end, pause)] * (start < end))
