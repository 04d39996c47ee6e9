"""Transcripts with a tier for each speaker, and times for each utterance."""

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from aligncli.corpus.audio import read_header
from aligncli.corpus.elan import parse_elan
from aligncli.corpus.records import Recording, Utterance
from aligncli.corpus.textgrid import BINARY_HEADER, Tier, parse_binary_textgrid, parse_textgrid
from aligncli.corpus.transcripts import Mark, Transcript
from aligncli.corpus.transcripts.annotations import PAUSE_LENGTH
from aligncli.corpus.transcripts.prose import parse_prose
from aligncli.errors import InputError
from aligncli.files import read_text

if TYPE_CHECKING:
    from praatio.textgrid import Textgrid

MAX_MEGABYTES = 500  # the words and phones of 24 hours take about 150
SLIGHT_OVERLAP = 0.1  # seconds: converters that round their times leave less than this
PHRASE_PAUSE = 0.3  # seconds between aligned words that end an utterance: longer than any stop
SPACER = re.compile(r"spacer \d+")  # the empty tiers that we write
_NOTES = re.compile(rf"\s*(notes?|comments?|{SPACER.pattern})\s*", re.IGNORECASE)
_PHONES = re.compile(r"\s*(.* - )?(phones?|unspoken)\s*", re.IGNORECASE)
_WORDS = re.compile(r"\s*(?:(?P<speaker>.*) - )?words?\s*", re.IGNORECASE)


def read_textgrid(path: str | Path) -> "Textgrid":
    """A TextGrid's or ELAN file's labelled intervals and points. A second `Mary` is `Mary_2`."""
    from praatio.textgrid import IntervalTier, PointTier, Textgrid

    start, end, tiers = read_tiers(Path(path))
    grid = Textgrid(start, end)
    for name, entries, points, _ in tiers:
        kind = PointTier if points else IntervalTier
        grid.addTier(kind(name, entries, start, end), reportingMode="silence")  # type: ignore[arg-type]
    return grid


def read_tiers(path: Path) -> tuple[float, float, list[Tier]]:
    """The start, the end and the tiers of a TextGrid or an ELAN file."""
    binary = _binary(path)
    text = "" if binary else read_text(path, MAX_MEGABYTES)
    try:
        parse = parse_elan if path.suffix.lower() == ".eaf" else parse_textgrid
        start, end, tiers = parse_binary_textgrid(binary) if binary else parse(text)
        return start, end, tidied(tiers)
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None


def tidied(tiers: list[Tier]) -> list[Tier]:
    """Each with a name of its own, and its entries in order."""
    named: dict[str, Tier] = {}
    for name, entries, points, speech in tiers:
        names = (f"{name}_{n}" if n > 1 else name for n in count(1))
        name = next(free for free in names if free not in named)
        entries = sorted(entries) if points else _without_overlaps(name, entries)
        named[name] = Tier(name, entries, points, speech)
    return list(named.values())


def tiered_recording(
    id: str, audio: Path, path: Path, tiers: list[Tier], title: str = ""
) -> Recording:
    """An utterance for each labelled interval. The report names the `title` as left out."""
    speakers = _speech_tiers(tiers)
    if not any(tier.entries for tier in speakers):
        raise InputError(f"the transcript is empty: {path} has no tier with speech")
    if len(speakers) % 2:
        speakers = [tier for tier in speakers if tier.entries]
    # MFA's rule, which counts an empty tier as a speaker. The audio may overturn it.
    channels = read_header(audio).channels
    split = channels == 2 and len(speakers) % 2 == 0
    spoken = sorted(
        (max(0.0, start), at, end, text)
        for at, tier in enumerate(speakers)
        for start, end, text in tier.entries
    )
    utterances = []
    for number, (start, at, end, text) in enumerate(spoken, 1):
        channel = 2 * at // len(speakers) if split else None
        utterance = Utterance(
            f"{id}_{number:04d}", audio, text, speakers[at].name, start, end - start, channel
        )
        utterances.append(utterance.with_transcript(_parsed(text, title * (number == 1))))
    names = tuple(tier.name for tier in speakers if tier.entries)
    return Recording(id, audio, tuple(utterances), path, names, guessed_channels=channels > 1)


def _parsed(label: str, title: str) -> Transcript:
    transcript = parse_prose(label, speaker_labels=False)
    if not transcript.speech.strip():  # the interval is for something, such as ((door closes))
        transcript = Transcript(label.replace("((", "[").replace("))", "]"))
    if title:
        text = f"{transcript.text}\n{title}"
        mark = Mark("title", len(text) - len(title), len(text))
        transcript = replace(transcript, text=text, marks=(*transcript.marks, mark))
    return transcript


def _binary(path: Path) -> bytes | None:
    """The file's bytes, if Praat saved it as binary. Any fault is left for `read_text` to name."""
    try:
        with path.open("rb") as file:
            if file.read(len(BINARY_HEADER)) == BINARY_HEADER:
                return file.read(MAX_MEGABYTES * 10**6)
    except OSError:
        pass
    return None


def _without_overlaps(name: str, entries: list[tuple]) -> list[tuple]:
    """In order. An interval that slightly overlaps the next ends where that one begins."""
    apart = []
    for (start, end, label), (following, *_) in pairwise([*sorted(entries), (float("inf"),)]):
        if end - following > SLIGHT_OVERLAP or min(end, following) <= start:
            problem = "overlaps the next" if end > start else "has no length"
            raise InputError(f"the interval at {start:g} s on the tier {name!r} {problem}")
        apart.append((start, min(end, following), label))
    return apart


def _speech_tiers(tiers: list[Tier]) -> list[Tier]:
    """Without their pauses. A `words` tier is speech too, unless it repeats another tier."""
    from aligncli.text.phones import PAUSES

    def is_pause(label: str) -> bool:
        return label.lower().strip("{}[]") in PAUSES or bool(PAUSE_LENGTH.fullmatch(label))

    speech = [
        tier._replace(entries=[entry for entry in tier.entries if not is_pause(entry[2])])
        for tier in tiers
        if tier.speech and not _NOTES.fullmatch(tier.name) and not _PHONES.fullmatch(tier.name)
    ]
    others = [tier for tier in speech if not _WORDS.fullmatch(tier.name)]
    has_phones = any(tier.entries and _PHONES.fullmatch(tier.name) for tier in tiers)
    found: list[Tier] = []
    for tier in speech:
        if not (name := _WORDS.fullmatch(tier.name)):
            found.append(tier)
        elif tier.entries and not _lies_within(tier, others):
            free = name["speaker"] and all(name["speaker"] != x.name for x in others + found)
            tier = tier._replace(name=name["speaker"]) if free else tier
            found.append(_phrases(tier) if has_phones or _words_touch(tier) else tier)
    return found


def _lies_within(words: Tier, others: list[Tier]) -> bool:
    def covered(time: float, tier: Tier) -> bool:
        at = bisect_right(tier.entries, time, key=lambda entry: entry[0])
        return at > 0 and time < tier.entries[at - 1][1]

    middles = [(start + end) / 2 for start, end, _ in words.entries]
    return sum(any(covered(time, tier) for tier in others) for time in middles) > len(middles) / 2


def _words_touch(tier: Tier) -> bool:
    """As those of running speech do once aligned, and those of a word list do not."""
    touching = sum(a[1] == b[0] and " " not in a[2] for a, b in pairwise(tier.entries))
    return touching >= len(tier.entries) / 3


def _phrases(words: Tier) -> Tier:
    """Aligned words, joined between pauses and widened into them, so that their edges can move."""
    phrases: list[list[tuple]] = []
    for word in words.entries:
        if not phrases or word[0] - phrases[-1][-1][1] >= PHRASE_PAUSE:
            phrases.append([])
        phrases[-1].append(word)
    room = PHRASE_PAUSE / 2
    entries = [(x[0][0] - room, x[-1][1] + room, " ".join(w[2] for w in x)) for x in phrases]
    return words._replace(entries=entries)
