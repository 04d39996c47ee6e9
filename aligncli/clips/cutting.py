"""Chooses an utterance's clips: as many of its words as can be kept, cut at the best pauses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import NamedTuple

import regex

from aligncli.alignment import LOW_CONFIDENCE
from aligncli.clips.silence import Loudness, Pause, Stretch
from aligncli.clips.words import ClipWord
from aligncli.corpus import Audio
from aligncli.outputs.phrases import Break

_LONGEST_PAUSE = 2.0  # seconds inside a clip: TTS attention and duration models trip on more
_MOST_SOUND_IN_PAUSE = 0.8  # seconds: more is no breath, but music or noise
_SHORTEST_PAUSE = 0.08  # less may be the closure of a stop
# A cut at a sentence's end is a gain, so that each sentence that is long enough is a clip. Any
# other costs something, and less in a longer pause. All cost less than losing a word.
_CUT_COSTS = {Break.SENTENCE: -1.0, Break.CLAUSE: 1.0, Break.NONE: 2.5}
_CLEAR_PAUSE = 1.0  # seconds, which make a cut a fifth of its cost
_LOST_WORD_COST = 3.0
_SENTENCE_PAUSE = 0.5  # seconds that stand for a sentence's end, in text with no punctuation
_PUNCTUATION = regex.compile(r"\p{Terminal_Punctuation}\W*$")
_MUSIC, _UNSPOKEN = "music or noise", "unspoken words"
_NAMED = 10  # causes in a row of dropped.csv


@dataclass(frozen=True, slots=True)
class Limits:
    min_seconds: float = 2.0
    max_seconds: float = 15.0
    min_confidence: float = LOW_CONFIDENCE


class Part(NamedTuple):
    """A clip or, if it has a cause, something that is left out."""

    start: float
    end: float
    words: Sequence[ClipWord]
    cause: str = ""


class _Gap(NamedTuple):
    """What lies before a sounding word, or after the last."""

    start: float
    end: float
    pause: Pause
    barrier: str  # why no clip may go across it
    cost: float  # of cutting here


def cut(
    audio: Audio, words: Sequence[ClipWord], sounds: Sequence[Stretch], limits: Limits
) -> list[Part]:
    """The clips and all that they leave out, in time order. `sounds` are not to be cut through."""
    sounding = [at for at, word in enumerate(words) if word.aligned.phones]
    loudness = Loudness(audio, [(words[at].start, words[at].end) for at in sounding], sounds)
    gaps = list(_gaps(words, sounding, loudness, audio.duration))
    parts, kept = [], [False] * len(words)
    for first, last, start, end in _best_clips([words[at] for at in sounding], gaps, limits):
        own = slice(sounding[first], sounding[last - 1] + 1)
        parts.append(Part(start, end, words[own]))
        kept[own] = [True] * (last - first)
    parted = {
        at for at, gap in zip(sounding, gaps, strict=False) if gap.barrier not in ("", _UNSPOKEN)
    }
    stretches = list(accumulate(at in parted for at in range(len(words))))
    for (is_kept, _), run in groupby(range(len(words)), lambda at: (kept[at], stretches[at])):
        if not is_kept:
            parts.append(_left_out([words[at] for at in run], limits))
    parts += [Part(x.start, x.end, (), _MUSIC) for x in gaps if x.barrier == _MUSIC]
    return sorted(parts, key=lambda part: part[:2])


def _gaps(
    words: Sequence[ClipWord], sounding: list[int], loudness: Loudness, duration: float
) -> Iterator[_Gap]:
    is_punctuated = any(_PUNCTUATION.search(word.written) for word in words)
    for previous, following in zip([None, *sounding], [*sounding, None], strict=True):
        start = 0.0 if previous is None else words[previous].end
        end = duration if following is None else words[following].start
        at_edge = previous is None, following is None
        pause = Pause(None, None, 0.0)
        if any(at_edge) or end - start >= _SHORTEST_PAUSE:
            pause = loudness.pause(start, end, *at_edge)
        barrier, break_after = _MUSIC * (pause.sound > _MOST_SOUND_IN_PAUSE), Break.SENTENCE
        if previous is not None and following is not None:
            break_after = max(word.break_after for word in words[previous:following])
            if not is_punctuated and end - start >= _SENTENCE_PAUSE:
                break_after = Break.SENTENCE
            if following > previous + 1:
                barrier = barrier or _UNSPOKEN
            elif words[previous].speaker != words[following].speaker:
                barrier = barrier or "a change of speaker"
            elif end - start > _LONGEST_PAUSE:
                barrier = barrier or "a long pause"
        cost = _CUT_COSTS[break_after]
        discount = 0.8 * min((end - start) / _CLEAR_PAUSE, 1) * max(cost, 0)
        yield _Gap(start, end, pause, barrier, cost - discount)


def _best_clips(
    words: Sequence[ClipWord], gaps: Sequence[_Gap], limits: Limits
) -> list[tuple[int, int, float, float]]:
    """By dynamic programming over the gaps. Each clip is `words[first:last]`, with its times."""
    costs = [0.0]  # of the best way to deal with all the words before each gap
    endings: list[tuple[int, int, float, float] | None] = [None]  # and its last clip, if any
    for last in range(1, len(words) + 1):
        best, ending = costs[-1] + _LOST_WORD_COST, None
        end = gaps[last].pause.end_before
        for first in range(last - 1, -1, -1) if end is not None else ():
            if words[first].fault or words[last - 1].end - words[first].start > limits.max_seconds:
                break
            start = gaps[first].pause.start_after
            if start is not None and end is not None:
                cost = costs[first] + (gaps[first].cost + gaps[last].cost) / 2
                if cost < best and limits.min_seconds <= end - start <= limits.max_seconds:
                    best, ending = cost, (first, last, start, end)
            if gaps[first].barrier:
                break
        costs.append(best)
        endings.append(ending)
    clips, last = [], len(words)
    while last:
        if clip := endings[last]:
            clips.append(clip)
        last = clip[0] if clip else last - 1
    return clips[::-1]


def _left_out(words: list[ClipWord], limits: Limits) -> Part:
    start, end = words[0].start, words[-1].end
    if causes := list(dict.fromkeys(word.fault for word in words if word.fault)):
        more = ", ..." * (len(causes) > _NAMED)
        return Part(start, end, words, ", ".join(causes[:_NAMED]) + more)
    if end - start < limits.min_seconds:
        return Part(start, end, words, f"shorter than {limits.min_seconds:g} s")
    return Part(start, end, words, "no silence to cut in: unbroken speech, music or noise")
