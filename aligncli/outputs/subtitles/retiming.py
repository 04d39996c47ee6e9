"""New times for the cues that a transcript came with."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from aligncli.corpus.transcripts import Cue
from aligncli.outputs.aligned import AlignedUtterance
from aligncli.outputs.phrases import is_tag
from aligncli.outputs.subtitles.subtitle import GAP, Subtitle, TimedWord

# The aligner can squeeze a word or two in where nobody said them, but skips a longer line.
FEWEST_UNSURE_WORDS = 3
_BRIEFEST = 0.01  # seconds: WebVTT forbids a cue of no length, and ASS counts centiseconds


def retimed(aligned: AlignedUtterance, cues: Sequence[Cue], duration: float) -> list[Subtitle]:
    """One for each cue, in the same order."""
    order = sorted(range(len(cues)), key=lambda at: (cues[at].first, cues[at].start))
    old = [cues[at] for at in order]
    heard = _heard(aligned, old)
    anchors = [old[at].start for at in heard], [new.start for new in heard.values()]
    starts = shifted([cue.start for cue in old], *anchors)
    placed: list[Subtitle] = []
    spoken = list(heard)
    for at, cue in enumerate(old):
        if at in heard:
            placed.append(heard[at])
            continue
        # It moves with its neighbours, and keeps clear of them if it used to and still can.
        length, start = max(0.0, cue.end - cue.start), starts[at]
        earliest = placed[-1].end if at and old[at - 1].end <= cue.start else 0.0
        following = spoken[(place := bisect_left(spoken, at)) : place + 1]
        if following and cue.end <= old[following[0]].start:
            latest = heard[following[0]].start
            start, earliest = min(start, latest - length), min(earliest, latest)
        start = max(start, earliest)
        placed.append(Subtitle(start, start + length, cue.markup))
    limit = duration
    for at in reversed(range(len(old))):
        if at in heard:  # time to read it, though no more than its author gave
            seconds = min(placed[at].reading_time, old[at].end - old[at].start)
            placed[at] = placed[at].held(seconds, limit)
        if old[at].continued and at + 1 < len(old):  # or its text would flicker, or show twice
            end = placed[at + 1].start
            start = max(0.0, min(placed[at].start, end - _BRIEFEST))
            placed[at] = placed[at]._replace(start=start, end=end)
        if at in heard or (at and old[at - 1].end <= old[at].start):
            limit = placed[at].start - GAP
    together = {old[at][:2]: placed[at] for at in heard if old[at].start < old[at].end}
    for at, cue in enumerate(old):
        if at not in heard and (twin := together.get(cue[:2])):  # such as a second layer
            placed[at] = placed[at]._replace(start=twin.start, end=twin.end)
    return [subtitle for _, subtitle in sorted(zip(order, placed, strict=True))]


def shifted(times: Sequence[float], old: Sequence[float], new: Sequence[float]) -> list[float]:
    """`times`, each moved as the nearest of `old` are in `new`, or in proportion between two."""
    moves = sorted((before, after - before) for before, after in zip(old, new, strict=True))
    known, shifts = zip(*moves or [(0.0, 0.0)], strict=True)
    return (np.interp(times, known, shifts) + times).tolist()


def _heard(aligned: AlignedUtterance, cues: list[Cue]) -> dict[int, Subtitle]:
    """The cues in which there is speech, by their index."""
    words = [x for x in aligned.alignment.words if x.span and x.phones and not is_tag(x)]
    firsts = [word.span[0] for word in words if word.span]
    heard = {}
    for at, cue in enumerate(cues):
        own = words[bisect_left(firsts, cue.first) : bisect_left(firsts, cue.last)]
        sure = any(not word.doubtful for word in own)
        if sure or len(own) >= FEWEST_UNSURE_WORDS:
            timed = tuple(TimedWord.of(word, aligned) for word in own)
            heard[at] = Subtitle(timed[0].start, timed[-1].end, cue.markup, timed)
    return heard
