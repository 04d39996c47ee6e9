"""New times for the cues that a transcript came with."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from aligncli.corpus.transcripts import Cue
from aligncli.outputs.aligned import AlignedUtterance
from aligncli.outputs.subtitles.subtitle import GAP, Subtitle, TimedWord, is_tag

# The aligner can squeeze a word or two in where nobody said them, but skips a longer line.
FEWEST_UNSURE_WORDS = 3


def retimed(aligned: AlignedUtterance, cues: Sequence[Cue], duration: float) -> list[Subtitle]:
    """One for each cue, in the same order."""
    order = sorted(range(len(cues)), key=lambda at: (cues[at].first, cues[at].start))
    old = [cues[at] for at in order]
    heard = _heard(aligned, old)
    anchors = sorted((old[at].start, new.start - old[at].start) for at, new in heard.items())
    starts, offsets = zip(*anchors or [(0.0, 0.0)], strict=True)
    shifts = np.interp([cue.start for cue in old], starts, offsets).tolist()
    placed: list[Subtitle] = []
    spoken = list(heard)
    for at, cue in enumerate(old):
        if at in heard:
            placed.append(heard[at])
            continue
        # It moves with its neighbours, and keeps clear of them if it used to and still can.
        length, start = max(0.0, cue.end - cue.start), cue.start + shifts[at]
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
        if at in heard or (at and old[at - 1].end <= old[at].start):
            limit = placed[at].start - GAP
    together = {old[at][:2]: placed[at] for at in heard if old[at].start < old[at].end}
    for at, cue in enumerate(old):
        if at not in heard and (twin := together.get(cue[:2])):  # such as a second layer
            placed[at] = placed[at]._replace(start=twin.start, end=twin.end)
    return [subtitle for _, subtitle in sorted(zip(order, placed, strict=True))]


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
