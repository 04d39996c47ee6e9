"""Reads aligned TextGrids, ours or the Montreal Forced Aligner's, as tiers or as an alignment."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from praatio.utilities.constants import Interval

from aligncli.alignment import NOISE_WORD, UNTRANSCRIBED, AlignedWord, Alignment, Phone
from aligncli.corpus.tiers import read_tiers
from aligncli.errors import InputError
from aligncli.text.phones import PAUSES

_NAME = re.compile(r"(?:(?P<speaker>.*) - )?(?P<kind>word|phone)s?", re.IGNORECASE)
_PAUSE_IN_WORD = "sil"


@dataclass(frozen=True, slots=True)
class SpeakerTiers:
    words: tuple[Interval, ...] = ()
    phones: tuple[Interval, ...] = ()

    def without(self, pause: str) -> "SpeakerTiers":
        """Less the pauses, which have this label."""
        phones = tuple(x for x in self.phones if x.label != pause)
        middles = [(x.start + x.end) / 2 for x in phones]

        def is_pause(word: Interval) -> bool:  # and not a word that is spelt like one
            silent = bisect_right(middles, word.start) == bisect_right(middles, word.end)
            return word.label == pause and silent

        return SpeakerTiers(tuple(x for x in self.words if not is_pause(x)), phones)


def find_textgrids(folder: Path) -> dict[str, Path]:
    """By id, which is the path under the folder less the extension."""
    paths = (path for path in sorted(folder.rglob("[!.]*")) if path.suffix.lower() == ".textgrid")
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}


def read_speaker_tiers(path: Path) -> dict[str, SpeakerTiers]:
    """`NAME - words` and `NAME - phones` by name; plain `words` and `phones` are under ""."""
    found: dict[str, dict[str, tuple[Interval, ...]]] = {}
    for tier in read_tiers(path)[2]:
        if not tier.points and (name := _NAME.fullmatch(tier.name.strip())):
            intervals = tuple(map(Interval._make, tier.entries))
            found.setdefault(name["speaker"] or "", {})[name["kind"].lower() + "s"] = intervals
    if not found:
        raise InputError(f"{path} has no tier named words or phones")
    # Beside aligned tiers, a lone `words` is the transcript that they were made from.
    aligned = {speaker: tiers for speaker, tiers in found.items() if len(tiers) == 2}
    return {speaker: SpeakerTiers(**tiers) for speaker, tiers in (aligned or found).items()}


def read_alignment(path: str | Path, speaker: str | None = None) -> Alignment:
    """One speaker's words, without scores. Their spans are in the words joined by spaces."""
    tiers = read_speaker_tiers(path := Path(path))
    if speaker is None and len(tiers) == 1:
        [speaker] = tiers
    if speaker is None or speaker not in tiers:
        raise InputError(f"name one of the speakers of {path}: {', '.join(map(repr, tiers))}")
    try:
        if not (words := words_of(tiers[speaker])):
            raise InputError("it has no phones")
    except InputError as error:
        raise InputError(f"cannot use {path}: {error}") from None
    return Alignment(tuple(words), max(read_tiers(path)[1], words[-1].phones[-1].end))


def words_of(tiers: SpeakerTiers) -> list[AlignedWord]:
    """Times are those of the phones tier, and a phone is in the word that holds its middle.

    Phones outside every word are untranscribed speech. Spans are in `transcript_of` the result.
    """
    starts = [word.start for word in tiers.words]

    def holder(phone: Interval) -> int | None:
        at = bisect_right(starts, middle := (phone.start + phone.end) / 2) - 1
        return at if at >= 0 and middle < tiers.words[at].end else None

    if not (sounds := [x for x in tiers.phones if x.label.lower() not in PAUSES]):
        return []
    words, unmatched = [], dict(enumerate(tiers.words))
    for at, phones in groupby(sounds, holder):
        if at is None:
            words += [_word(UNTRANSCRIBED, run) for run in _touching(phones)]
        else:
            words.append(_word(unmatched.pop(at).label, list(phones)))
    for start, _, label in unmatched.values():
        if label.lower() not in PAUSES:
            raise InputError(f"the word {label!r} at {start:.2f} s has no phones")
    index = start = 0
    for at, word in enumerate(words):
        if word.index is not None:
            words[at] = replace(word, index=index, span=(start, start + len(word.word)))
            index, start = index + 1, start + len(word.word) + 1
    return words


def transcript_of(words: Iterable[AlignedWord]) -> str:
    return " ".join(word.word for word in words if word.index is not None)


def _word(label: str, intervals: Sequence[Interval]) -> AlignedWord:
    phones: list[Phone] = []
    for start, end, name in intervals:
        if phones and start > phones[-1].end:  # a word's phones leave no gap
            phones.append(Phone(_PAUSE_IN_WORD, phones[-1].end, start))
        phones.append(Phone(name, start, end))
    confidence = 0.0 if label == UNTRANSCRIBED else None
    index = None if label in (UNTRANSCRIBED, NOISE_WORD) else 0
    return AlignedWord(label, index, None, tuple(phones), None, confidence)


def _touching(intervals: Iterable[Interval]) -> list[list[Interval]]:
    runs: list[list[Interval]] = []
    for interval in intervals:
        if not runs or interval.start > runs[-1][-1].end:
            runs.append([])
        runs[-1].append(interval)
    return runs
