"""Joins subtitles' cues into one text to align."""

from collections.abc import Sequence
from itertools import pairwise

from aligncli.corpus.transcripts import cue_text
from aligncli.corpus.transcripts.annotations import find_annotations
from aligncli.corpus.transcripts.labels import find_labels
from aligncli.corpus.transcripts.prose import in_order
from aligncli.corpus.transcripts.spelling import restore_spelling
from aligncli.corpus.transcripts.transcript import Cue, Mark, Transcript, blanked


def join_cues(cues: Sequence[Cue], format: str, source: str, speaker_labels: bool) -> Transcript:
    order = list(range(len(cues)))
    if format in ("ass", "ssa", "ttml"):  # their events may be listed in any order
        order.sort(key=lambda index: cues[index].start)
    placed, lines, marks, at = list(cues), [], [], 0
    for index, markup in zip(order, _without_repeats([cues[i] for i in order]), strict=True):
        first = at
        for speaker, part in cue_text.voices(markup):
            if speaker:
                marks.append(Mark("label", at, at, group=speaker))
            if line := restore_spelling(cue_text.plain_text(part)).strip():
                lines.append(line)
                at += len(line) + 1
        placed[index] = cues[index]._replace(first=first, last=max(first, at - 1))
    text = "\n".join(lines)
    labels = find_labels(text, [], need_colon=True) if speaker_labels else []
    if marks or len(labels) < len(cues) / 2:
        # Captions name a speaker only now and then, which does not say who speaks in between.
        labels = [label._replace(kind="note") for label in labels]
    unlabelled = blanked(text, [(x.first, x.last) for x in labels if not x.spoken])
    marks += labels + find_annotations(unlabelled, conversation=True, jefferson=False)
    return Transcript(text, in_order(marks), tuple(placed), format, source)


def _without_repeats(cues: list[Cue]) -> list[str]:
    """Each cue's markup, less what it only shows again: as a second layer, or by rolling up."""
    if not cues:
        return []
    lines = [[cue_text.plain_text(x).strip() for x in cue.markup.split("\n")] for cue in cues]
    rolled = [False] + [earlier[-1] == later[0] for earlier, later in pairwise(lines)]
    rolling = sum(x and len(own) > 1 for x, own in zip(rolled, lines, strict=True)) > len(cues) / 3
    markups = []
    for at, cue in enumerate(cues):
        if (
            at
            and cue.start < cues[at - 1].end
            and cue[:2] == cues[at - 1][:2]
            and lines[at] == lines[at - 1]
        ):
            markups.append("")
        else:
            markups.append(cue.markup.partition("\n")[2] if rolling and rolled[at] else cue.markup)
    return markups
