"""Uses a transcript's own times to choose between repeated lines.

The audio alone cannot tell which of two equal lines went unsaid, or which of two takes a line
is for. The times can, once their offset and drift have been measured on the lines around.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import replace
from statistics import median, median_high, median_low

from aligncli.alignment import LOW_CONFIDENCE, NOISE, UNTRANSCRIBED, AlignedWord, Phone
from aligncli.corpus.transcripts.transcript import Hint, Transcript
from aligncli.disambiguation.excerpts import (
    Excerpt,
    Realigner,
    is_missing,
    is_speech,
    mean_confidence,
)

SLACK = 1.0  # seconds that a line may lie outside its times: many stamps are whole seconds
NEIGHBOURS = 7  # lines on each side that set the offset: more than a misplaced chorus has
SLOWEST, FASTEST = 0.79, 1.26  # of one clock to the other: 24 frames a second against 30
SHORTEST_SPEECH = 0.2  # seconds: less that is left over is the blur of a word's edge

Times = tuple[float, float]


def follow_hints(
    realigner: Realigner, transcript: Transcript, words: list[AlignedWord]
) -> list[AlignedWord]:
    """A line moves only if it is unspoken or far from its hint, and is heard at its hint."""
    if not any(word.word == UNTRANSCRIBED or is_missing(word) for word in words):
        return words  # all of the text explains all of the speech, so there was no choice
    if not (hints := [hint for hint in transcript.hints if hint.first < hint.last]):
        return words
    firsts = [hint.first for hint in hints]
    lines: list[list[AlignedWord]] = [[] for _ in range(len(hints) + 1)]
    for word in words:
        if word.span:
            lines[bisect_right(firsts, word.span[0])].append(word)
    unhinted = lines.pop(0)
    windows = _expected(hints, lines, realigner.audio.duration)
    far = [_is_far(line, window) for line, window in zip(lines, windows, strict=True)]
    # Two equal lines can share one utterance, so any unspoken word makes a line suspect.
    astray = [x or any(map(is_missing, line)) for x, line in zip(far, lines, strict=True)]
    extras = [word for word in words if word.index is None]
    unclaimed = [_times([word]) for word in extras if word.word == UNTRANSCRIBED]
    unclaimed += [_times(line) for line, lost in zip(lines, astray, strict=True) if lost]
    free = sorted(filter(None, unclaimed))

    limits = [realigner.audio.duration]  # for each line, where the next settled one starts
    for line, lost in zip(lines[:0:-1], astray[:0:-1], strict=True):
        limits.append(times[0] if not lost and (times := _times(line)) else limits[-1])
    moved: dict[int, list[AlignedWord]] = {}
    earliest = (_times(unhinted) or (0.0, 0.0))[1]
    for at, (hint, window, limit) in enumerate(zip(hints, windows, limits[::-1], strict=True)):
        start, end = max(window[0] - SLACK, earliest), min(window[1] + SLACK, limit)
        if astray[at] and end - start > SHORTEST_SPEECH and _overlaps(free, start, end):
            excerpt = Excerpt(hint.first, hint.last, start, end)
            found = _trimmed(realigner.excerpts(transcript.speech, [excerpt])[0] or [])
            confidence = mean_confidence([word for word in found if word.span])
            if confidence > max(LOW_CONFIDENCE, 0 if far[at] else mean_confidence(lines[at])):
                moved[at] = found
        if times := _times(moved.get(at, [] if astray[at] else lines[at])):
            earliest = times[1]
    return _rearranged(unhinted, lines, moved, extras) if moved else words


def _expected(hints: list[Hint], lines: list[list[AlignedWord]], duration: float) -> list[Times]:
    """Each hint in the audio's own time, going by where the lines around it were heard."""
    texts = [tuple(word.word.lower() for word in line) for line in lines]
    counts = Counter(texts)
    heard = {
        at: times[0]
        for at, line in enumerate(lines)
        if mean_confidence(line) >= LOW_CONFIDENCE and (times := _times(line))
    }
    known = [at for at in heard if counts[texts[at]] == 1] or list(heard)
    lag = max(1, min(len(known) // 4, 20))  # long enough to average jitter, short of most cuts
    rates = [
        (heard[b] - heard[a]) / (hints[b].start - hints[a].start)
        for a, b in zip(known, known[lag:], strict=False)
        if hints[b].start > hints[a].start
    ]
    rate = min(max(median(rates), SLOWEST), FASTEST) if len(rates) > 2 else 1.0
    offsets = {at: start - rate * hints[at].start for at, start in heard.items()}
    windows = []
    for at, hint in enumerate(hints):
        place = bisect_left(known, at)
        near = known[max(0, place - NEIGHBOURS) : place + NEIGHBOURS + 1]
        others = [offsets[other] for other in near if other != at] or [0.0]
        own = offsets.get(at, 0.0)  # breaks a tie between the neighbours
        offset = min(median_low(others), median_high(others), key=lambda x: abs(x - own))
        end = duration if hint.end is None else rate * hint.end + offset
        windows.append((rate * hint.start + offset, end))
    return windows


def _is_far(line: list[AlignedWord], window: Times) -> bool:
    times = _times(line)
    return times is not None and not window[0] - SLACK / 2 < sum(times) / 2 < window[1] + SLACK / 2


def _rearranged(
    unhinted: list[AlignedWord],
    lines: list[list[AlignedWord]],
    moved: dict[int, list[AlignedWord]],
    extras: list[AlignedWord],
) -> list[AlignedWord]:
    """Words in the way of a moved line become unspoken, and speech left behind untranscribed."""
    order = sorted(moved)
    taken = [times for at in order if (times := _times(moved[at], tags=True))]
    words, extras = list(unhinted), list(extras)
    for at, line in enumerate(lines):
        place = bisect_left(order, at)
        earliest = taken[place - 1][1] if place else 0.0
        latest = taken[place][0] if place < len(taken) else float("inf")
        times = _times(line, tags=True)
        displaced = times and (at in moved or times[0] < earliest or times[1] > latest)
        if displaced and times:
            extras = [x for x in extras if not times[0] <= x.phones[0].start < times[1]]
            if speech := _times(line):
                sound = Phone(NOISE, *speech, 0.0, 0.0)
                extras.append(AlignedWord(UNTRANSCRIBED, None, None, (sound,), None, 0.0))
            line = list(map(_unspoken, line))
        words += moved.get(at, line)
    pending = [part for word in extras for part in _outside(word, taken)]
    pending.sort(key=lambda word: -word.phones[0].start)
    merged = []
    for word in words:
        while pending and word.phones and pending[-1].phones[0].start < word.phones[0].start:
            merged.append(pending.pop())
        merged.append(word)
    return merged + pending[::-1]


def _unspoken(word: AlignedWord) -> AlignedWord:
    confidence = 0.0 if is_speech(word) else word.confidence  # a tag need not be heard
    return replace(word, phones=(), distance=None, confidence=confidence, spoken=None)


def _outside(sound: AlignedWord, taken: list[Times]) -> list[AlignedWord]:
    """What is left of an untranscribed sound, once the `taken` times are cut out of it."""
    phone = sound.phones[0]
    cuts = [time for a, b in taken if a < phone.end and b > phone.start for time in (a, b)]
    edges = [phone.start, *cuts, phone.end]
    return [
        replace(sound, phones=(phone._replace(start=start, end=end),))
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        if end - start >= SHORTEST_SPEECH or not cuts
    ]


def _times(words: list[AlignedWord], tags: bool = False) -> Times | None:
    """From the first word's start to the last one's end."""
    timed = [x for x in words if x.phones and (tags or is_speech(x) or x.index is None)]
    return (timed[0].phones[0].start, timed[-1].phones[-1].end) if timed else None


def _overlaps(stretches: list[Times], start: float, end: float) -> bool:
    at = bisect_left(stretches, (end,))
    return any(stretch[1] > start for stretch in stretches[max(0, at - 3) : at])


def _trimmed(words: list[AlignedWord]) -> list[AlignedWord]:
    """Without untranscribed sound before and after the transcript's words."""
    timed = [at for at, word in enumerate(words) if word.span and word.phones]
    return [x for at, x in enumerate(words) if x.span or (timed and timed[0] < at < timed[-1])]
