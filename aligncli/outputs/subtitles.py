"""SRT and WebVTT: a cue for each line or sentence of the transcript, as it was written."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance
from aligncli.outputs.plain import one_line

_FITS = 84  # characters in two lines of subtitles: a longer line is cut into sentences
_LONGEST = 30.0  # seconds: a longer sentence is cut at a pause
_SENTENCE_END = re.compile(r"[.!?…؟।][\"'”’»)\]]*\s|[。！？]")
_ABBREVIATION = re.compile(r"(?:\w\.)*[^\W\dI]|Mrs?|Ms|Dr|St|Prof|Mt|Jr|Sr|vs")


class _Word(NamedTuple):
    first: int  # characters, with the punctuation around it
    last: int
    start: float | None
    end: float | None
    speaker: str
    opens_line: bool
    opens_sentence: bool


class _Cue(NamedTuple):
    start: float
    end: float
    speaker: str
    text: str


def srt(aligned: AlignedRecording) -> str:
    # SRT has no escapes. An invisible word joiner stops players from reading tags and arrows.
    return "".join(
        f"{number}\n{_span(cue, ',')}\n"
        + re.sub(r"<|\{(?=\\)|--(?=>)", "\\g<0>\N{WORD JOINER}", cue.text)
        + "\n\n"
        for number, cue in enumerate(_cues(aligned), 1)
    )


def vtt(aligned: AlignedRecording) -> str:
    def escape(text: str) -> str:
        return html.escape(one_line(text), quote=False)

    return "WEBVTT\n\n" + "".join(
        f"{_span(cue, '.')}\n{cue.speaker and f'<v {escape(cue.speaker)}>'}{escape(cue.text)}\n\n"
        for cue in _cues(aligned)
    )


def _span(cue: _Cue, point: str) -> str:
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}"
        for ms in (round(cue.start * 1000), round(cue.end * 1000))
    )


def _cues(aligned: AlignedRecording) -> list[_Cue]:
    cues = []
    for utterance in aligned.utterances:
        text = utterance.utterance.text
        lines = _cut(list(_words(aligned, utterance)), "opens_line")
        for line in lines:
            whole = len(lines) > 1 and line[-1].last - line[0].first <= _FITS
            for sentence in [line] if whole else _cut(line, "opens_sentence"):
                for words in _cut_at_pauses(sentence):
                    if times := [t for word in words for t in word[2:4] if isinstance(t, float)]:
                        said = one_line("".join(text[words[0].first : words[-1].last])).strip()
                        cues.append(_Cue(times[0], times[-1], words[0].speaker, said))
    return sorted(cues)


def _words(aligned: AlignedRecording, utterance: AlignedUtterance) -> Iterator[_Word]:
    text = utterance.utterance.text
    words = [(word.span, word, name) for name, word in aligned.speakers(utterance) if word.span]
    first, opens_line, opens_sentence = 0, True, True
    for at, ((_, end), word, speaker) in enumerate(words, 1):
        following, _, next_speaker = words[at] if at < len(words) else ((len(text), 0), word, "")
        gap = "".join(text[end : following[0]])
        # Punctuation belongs to this word, except for what opens the next line or word.
        cut = re.search(r"[\r\n]", gap) or re.search(r"\s\S*\Z", gap)
        is_cut = cut and at < len(words) and isinstance(text, str)
        last = end + cut.start() if cut and is_cut else max(following[0], end)
        yield _Word(first, last, *utterance.times(word), speaker, opens_line, opens_sentence)
        first, opens_line = last, "\n" in gap or "\r" in gap or speaker != next_speaker
        abbreviated = gap.startswith(".") and _ABBREVIATION.fullmatch(word.word)
        opens_sentence = bool(_SENTENCE_END.search(gap)) and not abbreviated


def _cut(words: list[_Word], flag: str) -> list[list[_Word]]:
    firsts = [at for at, word in enumerate(words) if at == 0 or getattr(word, flag)]
    return [words[first:last] for first, last in pairwise([*firsts, len(words)])]


def _cut_at_pauses(words: list[_Word]) -> list[list[_Word]]:
    spoken = [(x.start, x.end, at) for at, x in enumerate(words) if x.start is not None and x.end]
    if len(spoken) < 2 or spoken[-1][1] - spoken[0][0] <= _LONGEST:
        return [words]
    middle = spoken[len(spoken) // 4 : len(spoken) - len(spoken) // 4]
    _, at = max((after[0] - before[1], after[2]) for before, after in pairwise(middle))
    return _cut_at_pauses(words[:at]) + _cut_at_pauses(words[at:])
