"""Makes a recording of a transcript that has tiers: which are speakers, and their utterances."""

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from aligncli.corpus.audio import read_header
from aligncli.corpus.records import Recording, Utterance
from aligncli.corpus.textgrid import Tier
from aligncli.corpus.tiers import SPACER
from aligncli.corpus.transcripts import Mark, Transcript
from aligncli.corpus.transcripts.annotations import PAUSE_LENGTH
from aligncli.corpus.transcripts.prose import parse_prose
from aligncli.errors import InputError

PHRASE_PAUSE = 0.3  # seconds between aligned words that end an utterance: longer than any stop
_NOTES = re.compile(rf"\s*(notes?|comments?|{SPACER.pattern})\s*", re.IGNORECASE)
_PHONES = re.compile(r"\s*(.* - )?(phones?|unspoken)\s*", re.IGNORECASE)
_WORDS = re.compile(r"\s*(?:(?P<speaker>.*) - )?words?\s*", re.IGNORECASE)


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
