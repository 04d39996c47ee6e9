"""Speakers' labels, such as `INT:`, `[SPEAKER_01]` and a name above its turn; and titles.

Whichever program wrote it, a label is a name at the start of a line, perhaps beside a time stamp.
Prose has lines like that too, so it takes a pattern of them to guess that they are not spoken.
"""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import regex  # whose \w, unlike that of `re`, takes in accents and vowel signs

from aligncli.corpus.transcripts.transcript import Mark, blanked

_STAMP = "\x01"  # stands in for each character of a time stamp
_WORD = r"[\w.'’#&@/-]{1,30}+"
_AFFILIATION = r"\([^\W\d][^()\n]{0,30}\)"
_TELEPHONE = r"\+\d[\d ()*-]{6,18}\d|\d[\d*]{8,13}\d"  # how a meeting names someone who dials in
_NAME = (
    rf"[QA]\.(?= )|{_TELEPHONE}"
    rf"|(?=[^\W\d_]){_WORD}(?:,? (?:\| )?(?:(?![-/] ){_WORD}|{_AFFILIATION})){{0,4}}"
)
_CANDIDATE = regex.compile(
    rf"^[ \t>#*_•|–—{_STAMP}-]*+(?P<open>[\[(<])?(?P<name>{_NAME})(?(open)[\])>])\**+"
    rf"(?P<stamp>[ \t,|–—-]*+{_STAMP}++)?"
    r"(?:(?P<colon> ?[:：](?!//|\d\d)[*_]*+)|(?P<alone>[ \t]*+$)"
    rf"|\t|  | [-–—] |(?<=[\])>{_STAMP}])|(?<=\b[QA]\.) )",
    regex.MULTILINE,
)
_ROLE = regex.compile(
    r"(?i:int|interviewe[er]|respondent|participant|moderator|unknown speaker|speaker|spk)"
    r"(?:[ _-]?\d+|[ _-][A-Z])?"
)
_CODE = regex.compile(r"[A-Z]{1,3}\d+")  # S1 or P12, but also a vitamin
_PARTICLES = {"van", "von", "der", "den", "de", "del", "da", "di", "la", "le", "bin", "al", "and"}
_SPACE = regex.compile(r"\s*\n|")
_LINE = regex.compile(r"(?:^|\G)[^\w\n]*+\w.*", regex.MULTILINE)  # or the rest of one
_LONGEST_TITLE = 150  # words: room for the keywords and the speakers that services list there


class _Candidate(NamedTuple):
    match: "regex.Match[str]"
    name: str  # as it was first written, whatever its case here
    proper: bool  # `Dr. Ann Lee` and `speaker 2`, but not `And he said`
    stamped: bool  # beside a time stamp, or alone on the line below one

    @property
    def next_line(self) -> int:
        """Where its turn starts."""
        space = _SPACE.match(self.match.string, self.match.end())
        return space.end() if space else self.match.end()


def find_labels(text: str, stamps: Sequence[Mark], need_colon: bool = False) -> list[Mark]:
    """Labels, and the lines above the first turn and below the last, which may be titles."""
    stamps = [stamp for stamp in stamps if not stamp.spoken]
    masked = blanked(text, [(stamp.first, stamp.last) for stamp in stamps], _STAMP)
    names: dict[str, str] = {}
    found = [_candidate(match, names) for match in _CANDIDATE.finditer(masked)]
    if found and _heads_a_column(found[0], found[1:]):
        del found[0]
    others = (
        [] if need_colon else _without_colon([x for x in found if not x.match["colon"]], stamps)
    )
    candidates = [x for x in found if x.match["colon"]] + others
    candidates.sort(key=lambda x: x.match.start())
    counts = Counter(x.name for x in candidates)
    regular = {x.name for x in candidates if _shows_dialogue(x, counts[x.name], len(candidates))}
    is_dialogue = bool(regular) or _labelled_throughout(candidates, masked)
    labels = []
    for x in candidates:
        is_label = is_dialogue and (x.proper or x.stamped or counts[x.name] > 1)
        labels.append(Mark("label", x.match.start(), x.match.end(), not is_label, x.name))
    starts = [x.first for x in labels if x.group in regular or not (regular or x.spoken)]
    starts += [text.rfind("\n", 0, stamp.first) + 1 for stamp in stamps[:1]]
    return labels + (_titles(masked, min(starts), labels) if starts and not need_colon else [])


def _candidate(match: "regex.Match[str]", names: dict[str, str]) -> _Candidate:
    name = unicodedata.normalize("NFC", match["name"].strip("_"))
    name = names.setdefault(name.casefold(), name)
    proper = not any(word.islower() and word not in _PARTICLES for word in name.split()[1:])
    above = match.string[max(0, match.start() - 4) : match.start()].rstrip()
    below_stamp = match["alone"] is not None and above.endswith(_STAMP)
    return _Candidate(match, name, proper, _STAMP in match[0] or below_stamp)


def _heads_a_column(first: _Candidate, later: list[_Candidate]) -> bool:
    """A table's header row starts with `Speaker` or `Participant`, where the names will be."""
    is_heading = first.name.lower() in ("speaker", "participant") and "\t" in first.match[0]
    return is_heading and len(later) > 1 and all(x.name != first.name for x in later)


def _without_colon(candidates: list[_Candidate], stamps: Sequence[Mark]) -> list[_Candidate]:
    """Any short line could be such a name, so it must be a role, or be one of a pattern."""
    roles = [x for x in candidates if _ROLE.fullmatch(x.name)]
    rest = [
        x
        for x in candidates
        if not _ROLE.fullmatch(x.name) and not regex.search(r"[^\W\d]{2}\.$", x.name)  # `Yes.`
        if x.match["stamp"] or (x.proper and not x.name[0].islower())
    ]
    counts = Counter(x.name for x in rest)
    # A turn follows each name. In a list of words, another of them would.
    lone = {x.match.start() for x in rest if x.match["alone"] is not None and counts[x.name] > 1}
    rest = [x for x in rest if x.next_line not in lone and not _lacks_turn(x)]
    counts = Counter(x.name for x in rest)
    recurring = sum(count for count in counts.values() if count > 1)
    opens_text = bool(rest) and rest[0].match.start() == 0
    take_turns = len(counts) > 1 and recurring > max(1 if opens_text else 3, len(rest) / 2)
    on_most_stamps = sum(x.stamped for x in roles + rest) > 0.7 * len(stamps)
    return roles + [
        x
        for x in rest
        if (x.stamped and on_most_stamps)
        or (counts[x.name] > 1 and x.proper and bool(x.match["stamp"]))
        or (take_turns and (opens_text or counts[x.name] > 1) and not _names_a_section(x))
    ]


def _lacks_turn(candidate: _Candidate) -> bool:
    """Whether a line of its own is followed by a stamp, or by nothing."""
    following = candidate.match.string[candidate.next_line : candidate.next_line + 1]
    return candidate.match["alone"] is not None and following in _STAMP


def _names_a_section(candidate: _Candidate) -> bool:
    """`[Chorus]` or `[Music]` on a line of its own."""
    return bool(candidate.match["open"]) and candidate.match["alone"] is not None


def _shows_dialogue(candidate: _Candidate, count: int, total: int) -> bool:
    """Whether this name, which starts `count` of the `total` labelled lines, must be a speaker."""
    coded = total > 1 and _CODE.fullmatch(candidate.name)
    recurs = candidate.proper and count > 1
    return bool(candidate.stamped or recurs or coded or _ROLE.fullmatch(candidate.name))


def _labelled_throughout(candidates: list[_Candidate], text: str) -> bool:
    """Whether every line has a name, or several names are in capitals."""
    if len(names := [x.name for x in candidates if x.proper]) < 2 or text.isupper():
        return False  # in a text of capitals, any words look like a name
    return all(name.isupper() for name in names) or len(names) == len(_LINE.findall(text))


def _titles(text: str, first_turn: int, labels: list[Mark]) -> list[Mark]:
    """They count as speech until the audio shows that nobody says them."""
    spans = [line.span() for line in _LINE.finditer(text, 0, first_turn)]
    if len(text[:first_turn].split()) > _LONGEST_TITLE:
        spans = []
    # A service signs off in a line or two that stand apart, after the last turn's first paragraph.
    last_turn = max([text.rfind(_STAMP) + 1, *(label.last for label in labels[-1:])])
    for above, line in reversed(list(pairwise(_LINE.finditer(text, last_turn)))[-2:]):
        if text.count("\n", above.end(), line.start()) < 2:
            break
        spans.append(line.span())
    return [Mark("title", first, last, spoken=True) for first, last in spans]
