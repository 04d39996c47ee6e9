"""Breaks running text into cues of one or two lines, by the cheapest path through its words.

A cost of 1 is that of one more cue. The others are set by hand to rank the choices as subtitling
guidelines do: a sentence's end, then a clause's, then a pause, then the start of a phrase.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from aligncli.outputs.phrases import Break
from aligncli.outputs.subtitles.function_words import FunctionWords, function_words, leans_back
from aligncli.outputs.subtitles.subtitle import SHORTEST, TimedWord
from aligncli.outputs.wrapping import is_unspaced, width

LONGEST = 7.0  # seconds on screen, after which people read a cue twice
SHORT_PAUSE = 0.2  # seconds, which are heard as a break
LONG_PAUSE = 1.0  # seconds, which no cue should span
_BREAK = {Break.SENTENCE: 0.0, Break.CLAUSE: 1.0, Break.NONE: 6.0}
_BEFORE_PHRASE, _WITHIN_PHRASE, _AT_PAUSE = 3.0, 12.0, 2.0
_NEW_SENTENCE, _NEW_LINE = 2.0, 8.0  # to run on past one within a cue
_PREPARED_LINE = 2.0  # to cut a line of the transcript that would fit in one cue
_LINE_BREAK_WEIGHT = 0.75  # a break within a cue disturbs less than one between cues
_UNEVEN = 2.0  # for two lines that differ by a whole line's length
_A_SECOND_TOO_SHORT, _A_SECOND_TOO_LONG = 20.0, 6.0
_ORPHAN, _ORPHAN_WIDTH = 3.0, 12  # a cue or line this narrow that is not a whole sentence
_UNTIMED = 100.0  # a cue with no spoken word has no times, and would not be shown
_GENITIVES = {"of", "de", "du", "des", "del", "di", "do", "da"}  # these go on with a noun phrase


class ShownWord(NamedTuple):
    """A word as it is shown, with its punctuation and any space before it."""

    text: str
    word: TimedWord | None  # None for a tag or an unspoken word
    break_after: Break
    ends_line: bool

    @property
    def bare(self) -> str:
        return self.text.strip(' .“"‘(«¿¡').lower()


def break_into_cues(
    pieces: Sequence[ShownWord], line_length: int
) -> list[list[Sequence[ShownWord]]]:
    """The lines of each cue."""
    count, ends = len(pieces), [0, *accumulate(width(piece.text) for piece in pieces)]
    starts = [end + piece.text.startswith(" ") for end, piece in zip(ends, pieces, strict=False)]
    breaks, joins = _costs(pieces, ends, 2 * line_length + 1)
    next_starts = [math.inf] * (count + 1)  # of the first timed word from each piece on
    for at in reversed(range(count)):
        next_starts[at] = word.start if (word := pieces[at].word) else next_starts[at + 1]

    def best_split(first: int, last: int) -> tuple[float, int]:
        """The cost of the cue's line break, and where its second line starts."""
        if ends[last] - starts[first] <= line_length or last - first == 1:
            return 0.0, last
        best = math.inf, last
        for at in range(last - 1, first, -1):
            top, bottom = ends[at] - starts[first], ends[last] - starts[at]
            if bottom > line_length:
                break
            if top <= line_length:
                shape = _UNEVEN * abs(top - bottom) / line_length
                shape += _ORPHAN * (min(top, bottom) < _ORPHAN_WIDTH and breaks[at - 1] > 0)
                best = min(best, (_LINE_BREAK_WEIGHT * breaks[at - 1] + shape, at))
        return best

    paths = [(0.0, 0, 0)]  # for each prefix: its least cost, and where its last cue's lines start
    for last in range(1, count + 1):
        best, inside, spoken_until = (math.inf, last - 1, last), 0.0, None
        for first in reversed(range(last)):
            if (size := ends[last] - starts[first]) > 2 * line_length + 1 and first < last - 1:
                break
            inside += joins[first] if first < last - 1 else 0
            word = pieces[first].word
            spoken_until = spoken_until or (word and word.end)
            cost = paths[first][0] + 1 + inside + breaks[last - 1]
            if spoken_until:
                start = next_starts[first]
                cost += _A_SECOND_TOO_LONG * max(0, spoken_until - start - LONGEST)
                cost += _A_SECOND_TOO_SHORT * max(0, SHORTEST - (next_starts[last] - start))
            else:
                cost += _UNTIMED
            cost += _ORPHAN * (size < _ORPHAN_WIDTH and bool(breaks[last - 1] or breaks[first - 1]))
            if cost < best[0]:
                extra, split = best_split(first, last)
                best = min(best, (cost + extra, first, split))
        paths.append(best)
    cues, last = [], count
    while last:
        _, first, split = paths[last]
        cues.append([line for line in (pieces[first:split], pieces[split:last]) if line])
        last = first
    return cues[::-1]


def _costs(
    pieces: Sequence[ShownWord], ends: list[int], fits: int
) -> tuple[list[float], list[float]]:
    """For the place after each piece: the cost of breaking there, and that of not breaking."""
    breaks, joins, line_start = [0.0] * len(pieces), [0.0] * len(pieces), 0
    has_lines = any(piece.ends_line for piece in pieces[:-1])
    spoken_until, grammar = math.inf, function_words([piece.bare for piece in pieces])
    for at, piece in enumerate(pieces):
        following = pieces[at + 1] if at + 1 < len(pieces) else None
        spoken_until = piece.word.end if piece.word else spoken_until
        pause = following.word.start - spoken_until if following and following.word else 0.0
        if following and not piece.ends_line:
            breaks[at] = _break_cost(piece, following, pause, grammar)
            joins[at] = _NEW_SENTENCE * (piece.break_after == Break.SENTENCE)
        else:
            joins[at] = _NEW_LINE
            if has_lines and ends[at + 1] - ends[line_start] <= fits:
                for inner in range(line_start, at):
                    breaks[inner] += _PREPARED_LINE
            line_start = at + 1
        joins[at] += _A_SECOND_TOO_LONG * max(0.0, pause - LONG_PAUSE)
    return breaks, joins


def _break_cost(
    piece: ShownWord, following: ShownWord, pause: float, grammar: FunctionWords
) -> float:
    if piece.break_after != Break.NONE:
        return _BREAK[piece.break_after]
    before, after = piece.bare, following.bare
    binds = before in grammar.openers or leans_back(following.text)
    if before in grammar.determiners or (binds and pause < LONG_PAUSE):
        return _WITHIN_PHRASE
    if pause >= SHORT_PAUSE:
        return _AT_PAUSE
    if (after in grammar.openers and after not in _GENITIVES) or leans_back(piece.text):
        return _BEFORE_PHRASE
    if following.text[:1] == " " and is_unspaced(before[-1:] + after[:1]):
        return _BEFORE_PHRASE  # Thai's spaces are between phrases, as are any in Chinese
    return _BREAK[Break.NONE] - (after in grammar.determiners)
