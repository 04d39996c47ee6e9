"""Joins an aligned TextGrid to its recording: each word to its utterance and its transcript."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from aligncli.alignment import AlignedWord, Alignment
from aligncli.corpus import Audio, Failure, Recording, Utterance
from aligncli.corpus.aligned_tiers import SpeakerTiers, transcript_of, words_of
from aligncli.disambiguation import without_unheard
from aligncli.errors import InputError
from aligncli.outputs.aligned import TICKS, AlignedRecording, AlignedUtterance, Outcome
from aligncli.outputs.plain import one_line
from aligncli.runs.locating import is_retyped, locate

_SLACK = 0.1  # seconds by which two decoders of one MP3 may disagree


def transcript_from(tiers: Mapping[str, SpeakerTiers], recording: Recording) -> Recording:
    """The recording with the TextGrid's own words as its text, in an utterance for each speaker."""
    channel, *others = {utterance.channel for utterance in recording.utterances}
    speakers = [name for name in tiers if tiers[name].phones]
    several, id = len(speakers) > 1, recording.id
    utterances = tuple(
        Utterance(
            f"{id}_{number:04d}" if several else id,
            recording.audio_path,
            transcript_of(words_of(tiers[name])),
            name if several else recording.utterances[0].speaker,
            channel=None if others else channel,
            language=recording.utterances[0].language,
        )
        for number, name in enumerate(speakers, 1)
    )
    if not utterances:
        raise InputError("it has no phones")
    return Recording(id, recording.audio_path, utterances, speakers=tuple(speakers) * several)


def read_recording(
    tiers: Mapping[str, SpeakerTiers],
    recording: Recording,
    original: AlignedRecording | None = None,
) -> AlignedRecording:
    """`original` is the model's alignment, which alone knows the words in a list of tokens."""
    words = {name: words_of(each) for name, each in _ours(tiers).items()}
    merged = sorted((word for each in words.values() for word in each), key=_middle)
    if not merged:
        raise InputError("it has no phones")
    duration = Audio.open(recording.audio_path).duration
    if (end := max(word.phones[-1].end for word in merged)) > duration + _SLACK:
        raise InputError(f"it runs to {end:.2f} s, but the audio ends at {duration:.2f} s")
    known = {x.utterance.id: x.alignment for x in original.utterances} if original else {}
    outcomes = (
        _outcome(x, words.get(one_line(x.speaker or ""), merged), known.get(x.id))
        for x in recording.utterances
    )
    return AlignedRecording(recording, duration, tuple(outcomes))


def retyped_words(aligned: AlignedUtterance) -> list[AlignedWord]:
    """Those that the TextGrid has and the transcript does not."""
    text = aligned.utterance.text
    return [x for x in aligned.alignment.words if isinstance(text, str) and is_retyped(x, text)]


def check_belonging(aligned: AlignedRecording) -> None:
    """Corrections change a few words. A TextGrid that differs in most is another recording's."""
    words = [word for x in aligned.utterances for word in x.alignment.words]
    spoken = sum(bool(word.span and word.phones) for word in words)
    if (others := sum(len(retyped_words(x)) for x in aligned.utterances)) > max(2, spoken / 2):
        raise InputError(f"of its {spoken} words, {others} are not in the transcript")


def _ours(tiers: Mapping[str, SpeakerTiers]) -> dict[str, SpeakerTiers]:
    """Where a transcript's own tiers had taken their names, ours start with `aligned`."""
    renamed = (name for name in tiers if name.partition(" ")[0] == "aligned")
    replacing = {name.partition(" ")[2]: name for name in renamed}
    return {name: each for name, each in tiers.items() if name not in replacing.values()} | {
        name: tiers[longer] for name, longer in replacing.items()
    }


def _outcome(
    utterance: Utterance, words: Sequence[AlignedWord], original: Alignment | None
) -> Outcome:
    audio = utterance.open_audio()
    start, end = utterance.offset, utterance.offset + audio.duration
    first, last = (bisect_left(words, time, key=_middle) for time in (start, end))
    inside = [shifted(word, start, audio.duration) for word in words[first:last]]
    if not inside:
        return Failure(utterance.id, f"its TextGrid has no words from {start:.2f} to {end:.2f} s")
    for before, after in pairwise(inside):
        if (before.phones[-1].end - after.phones[0].start) * TICKS > 1:
            raise InputError(
                f"{before.word!r} and {after.word!r} overlap at "
                f"{start + after.phones[0].start:.2f} s, and are in one utterance"
            )
    if isinstance(utterance.text, str):
        located = list(locate(inside, utterance.text))
        if (settled := without_unheard(utterance, located)) is not utterance:
            utterance, located = settled, list(locate(inside, str(settled.text)))
    else:
        located = _among_tokens(inside, original)
    return AlignedUtterance(utterance, audio, Alignment(tuple(located), audio.duration))


def _middle(word: AlignedWord) -> float:
    return (word.phones[0].start + word.phones[-1].end) / 2


def shifted(word: AlignedWord, offset: float, duration: float) -> AlignedWord:
    """With times that count from `offset`, and stay within `duration`."""

    def moved(time: float) -> float:
        return min(max(round(time - offset, 9), 0.0), duration)

    phones = tuple(x._replace(start=moved(x.start), end=moved(x.end)) for x in word.phones)
    return replace(word, phones=phones)


def _among_tokens(words: list[AlignedWord], original: Alignment | None) -> list[AlignedWord]:
    """Each token must still get a duration, so only the times may differ from the model's."""
    if original is None:
        raise InputError("a list of tokens can only be aligned by the model")
    spoken = [word for word in words if word.index is not None]
    wanted = [word for word in original.words if word.span and word.phones]
    if [len(word.phones) for word in spoken] != [len(word.phones) for word in wanted]:
        raise InputError("its phones are no longer those of the tokens: only move boundaries")
    partners = iter(wanted)
    located = [word for word in original.words if word.span and not word.phones]
    order = [word.index or 0 for word in located]
    index = -1
    for word in words:
        if word.index is not None:
            partner = next(partners)
            word, index = replace(word, index=partner.index, span=partner.span), partner.index or 0
        located.append(word)
        order.append(index)
    return [located[at] for at in sorted(range(len(located)), key=order.__getitem__)]
