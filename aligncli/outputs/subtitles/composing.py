"""Cues from plain text: short enough to fit, long enough to read, and never overlapping."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from textwrap import fill

from aligncli.corpus.transcripts.cue_text import escape, shown_text, voices, with_voice
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance
from aligncli.outputs.phrases import Break, is_tag, written_words
from aligncli.outputs.subtitles.breaking import LONGEST, ShownWord, break_into_cues
from aligncli.outputs.subtitles.subtitle import GAP, SHORTEST, Subtitle, TimedWord
from aligncli.outputs.wrapping import is_hard_wrapped, is_unspaced, width

LONGEST_UNSPOKEN = 4  # words in a row that are still shown, so as not to garble their sentence
LONGEST_DELAY = 1.5  # seconds that a cue waits for another speaker's, which it interrupts
_SPACES = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def composed(aligned: AlignedRecording, line_length: int) -> list[Subtitle]:
    speech: list[Subtitle] = []
    sounds: list[Subtitle] = []
    for utterance in aligned.utterances:
        for speaker, turn in groupby(_pieces(aligned, utterance, sounds), lambda x: x[0]):
            for lines in break_into_cues([piece for _, piece in turn], line_length):
                if words := tuple(piece.word for line in lines for piece in line if piece.word):
                    markup = with_voice(_markup(lines), speaker)
                    speech.append(Subtitle(words[0].start, words[-1].end, markup, words))
    cues = _in_turn(_paired(sorted(speech), line_length))
    limits = [cue.start - GAP for cue in cues[1:]] + [aligned.duration]
    cues = [cue.held(cue.reading_time, limit) for cue, limit in zip(cues, limits, strict=False)]
    return _with_sounds(cues, sorted(sounds), aligned.duration, line_length)


def _markup(lines: Sequence[Sequence[ShownWord]]) -> str:
    return "\n".join(escape("".join(piece.text for piece in line).strip()) for line in lines)


def _pieces(
    aligned: AlignedRecording, utterance: AlignedUtterance, sounds: list[Subtitle]
) -> Iterator[tuple[str, ShownWord]]:
    """The words to show, each with its speaker. A line of tags alone is added to `sounds`."""
    text, words = written_words(aligned, utterance)
    wrapped = is_hard_wrapped(text)
    sentence, now = [], utterance.in_file(0)
    for name, word, _, extent in words:
        now = utterance.times(word)[1] or now
        timed = TimedWord.of(word, utterance) if word.phones and not is_tag(word) else None
        ends_line = extent.ends_paragraph or (extent.ends_line and not wrapped)
        written = utterance.utterance.closed_up(text[extent.first : extent.last], extent.first)
        shown = _SPACES.sub(" ", written).rstrip()
        if wrapped and text[extent.first] == "\n" and is_unspaced(shown[1:2]):
            shown = shown.lstrip()  # in such a script, the page's line end stands for no space
        sentence.append((name, word, ShownWord(shown, timed, extent.break_after, ends_line)))
        if not ends_line and extent.break_after != Break.SENTENCE:
            continue
        if all(is_tag(word) for _, word, _ in sentence):
            start = utterance.times(sentence[0][1])[0]
            sounds.append(
                Subtitle(now if start is None else start, now, _markup([[x for *_, x in sentence]]))
            )
        elif any(piece.word for *_, piece in sentence):
            for said, group in groupby(sentence, lambda x: bool(x[1].phones) or is_tag(x[1])):
                if len(run := list(group)) <= LONGEST_UNSPOKEN or said:
                    yield from ((name, piece) for name, _, piece in run)
        sentence = []


def _paired(cues: list[Subtitle], line_length: int) -> list[Subtitle]:
    """Two speakers share a cue, a dash and a line each, where the first would only flash."""

    def is_short(cue: Subtitle) -> bool:
        return "\n" not in cue.markup and width(shown_text(cue.markup)) + 2 <= line_length

    paired = cues[:1]
    for cue in cues[1:]:
        last = paired[-1]
        speakers, lines = zip(*(voices(x.markup)[-1] for x in (last, cue)), strict=True)
        hurried = (
            cue.start < max(last.start + SHORTEST, last.end) and cue.end - last.start < LONGEST
        )
        if hurried and speakers[0] != speakers[1] and is_short(last) and is_short(cue):
            first, second = (with_voice(f"- {x}", y) for x, y in zip(lines, speakers, strict=True))
            markup = f"{first}{'</v>' * bool(speakers[0])}\n{second}"
            paired[-1] = Subtitle(
                last.start, max(last.end, cue.end), markup, last.words + cue.words
            )
        else:
            paired.append(cue)
    return paired


def _in_turn(cues: list[Subtitle]) -> list[Subtitle]:
    """Where speakers overlap, the later cue waits a little, and then cuts the earlier one short."""
    placed = cues[:1]
    for cue in cues[1:]:
        last = placed[-1]
        if cue.start < last.end:
            read = min(last.end, last.start + last.reading_time, cue.start + LONGEST_DELAY)
            start = max(cue.start, read, min(last.end, last.start + SHORTEST))
            placed[-1] = last._replace(end=start)
            cue = cue._replace(start=start, end=max(cue.end, start + SHORTEST))
        placed.append(cue)
    return placed


def _with_sounds(
    cues: list[Subtitle], sounds: list[Subtitle], duration: float, line_length: int
) -> list[Subtitle]:
    """A sound's cue goes into the pause where it was heard, if it fits. It moves no other cue."""
    merged: list[Subtitle] = []
    pending = sounds[::-1]
    for last, cue in pairwise([None, *cues, None]):
        free, limit = last.end + GAP if last else 0.0, cue.start - GAP if cue else duration
        while pending and (not cue or pending[-1].start < cue.start):
            sound = pending.pop()
            if limit - free >= SHORTEST / 2:
                start = max(free, min(sound.start, limit - sound.reading_time))
                end = min(max(sound.end, start + sound.reading_time), start + LONGEST, limit)
                merged.append(
                    Subtitle(start, end, fill(sound.markup, line_length, break_long_words=False))
                )
                free = end + GAP
        merged += [cue] if cue else []
    return merged
