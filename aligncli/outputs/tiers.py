"""Word and phone tiers, as a TextGrid or as MFA's JSON."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

from praatio.utilities.constants import INTERVAL_TIER, POINT_TIER
from praatio.utilities.textgrid_io import getTextgridAsStr

from aligncli.corpus import read_textgrid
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
    aligned: AlignedRecording,
    form: Literal["long_textgrid", "short_textgrid"] = "long_textgrid",
    silence: str = "",
) -> str:
    """The user's own tiers, if the transcript had any, and then ours."""
    path = aligned.recording.tiers_path
    own = read_textgrid(path).tiers if path else ()
    tiers: list[Tier] = [(tier.tierType, tier.name, list(tier.entries)) for tier in own]
    times = [time for *_, entries in tiers for entry in entries for time in entry[:-1]]
    start, end = min([0, *times]), max([aligned.duration, *times])
    tiers = [_gapless(tier, start, end, "") for tier in tiers]
    for kind, name, entries in _tiers(aligned):
        while any(name == taken for _, taken, _ in tiers):
            name = f"aligned {name}" if " - " in name else f"aligned - {name}"
        tiers.append(_gapless((kind, name, entries), start, end, one_line(silence)))
    return _render(tiers, start, end, form)


def mfa_json(aligned: AlignedRecording) -> str:
    tiers = [("interval", name, x) for kind, name, x in _tiers(aligned) if kind == INTERVAL_TIER]
    return _render(tiers, 0, aligned.duration, "json") + "\n"


def _tiers(aligned: AlignedRecording) -> list[Tier]:
    tiers: list[Tier] = []
    speakers = _speakers(aligned)
    for name, speaker in speakers.items():
        prefix = f"{one_line(name)} - " if len(speakers) > 1 else ""
        tiers.append((INTERVAL_TIER, prefix + "words", speaker.words))
        tiers.append((INTERVAL_TIER, prefix + "phones", speaker.phones))
        if speaker.unspoken:  # Praat allows one point at a time, so a passage shares one
            points = [(time, " ".join(words)) for time, words in speaker.unspoken.items()]
            tiers.append((POINT_TIER, prefix + "unspoken", points))
    return tiers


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


def _gapless(tier: Tier, start: float, end: float, pause: str) -> Tier:
    kind, name, entries = tier
    if kind == POINT_TIER:
        return tier
    filled = []
    for entry in entries:
        if entry[0] > start:
            filled.append((start, entry[0], pause))
        filled.append(entry)
        start = entry[1]
    return kind, name, filled + [(start, end, pause)] * (start < end)


def _render(tiers: list[Tier], start: float, end: float, form: Any) -> str:
    # praatio's Textgrid class would check and copy every interval again.
    extent = {"xmin": start, "xmax": end}
    dicts = [{"class": kind, "name": name, "entries": x, **extent} for kind, name, x in tiers]
    return getTextgridAsStr({"tiers": dicts, **extent}, form, includeBlankSpaces=False)
