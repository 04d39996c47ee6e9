"""Plain text in which lines begin with a speaker's label, such as `INT:`."""

import re

from aligncli.corpus.records import Turn

_TIME = r"[\[(]?\d+:\d\d(?::\d\d)?(?:[.,]\d+)?[\])]?"
_LABEL = re.compile(
    rf"^[ \t]*+(?:{_TIME}[ \t]*+)?\*?"
    rf"(?P<name>[^\W\d_][\w.'’-]{{0,24}}+(?: [\w.'’-]{{1,24}}+){{0,2}})"
    rf"(?: {_TIME})? ?[:：](?!//|\d\d)[ \t]*+",
    re.MULTILINE,
)
_ROLE = re.compile(r"(?i:int|interviewe[er]|respondent|participant|speaker)[ _]?\d*|[A-Z]{1,3}\d+")


def split_turns(text: str) -> tuple[str, tuple[Turn, ...]]:
    """The text without its labels, and who says what. Other text is returned as it is."""
    labels = [label for label in _LABEL.finditer(text) if _is_name(label["name"])]
    if not labels or not _is_interview(text, labels):
        return text, ()
    names: dict[str, str] = {}
    speeches, turns, at = [], [], 0
    for label, end in zip(labels, [*(each.start() for each in labels[1:]), len(text)], strict=True):
        if speech := text[label.end() : end].strip():
            speaker = names.setdefault(label["name"].casefold(), label["name"])
            turns.append(Turn(speaker, at, at + len(speech)))
            speeches.append(speech)
            at += len(speech) + 1
    return "\n".join(speeches), tuple(turns)


def _is_name(name: str) -> bool:
    """`Dr. Ann Lee` and `speaker 2`, but not `And he said`."""
    return not any(part.islower() for part in name.split()[1:])


def _is_interview(text: str, labels: list[re.Match[str]]) -> bool:
    """Prose has colons too, so it takes a pattern of labels, or one that is nothing else."""
    names = [label["name"] for label in labels]
    lines = sum(bool(line.strip()) for line in text.split("\n"))
    heading = len(text[: labels[0].start()].split())
    someone_returns = len({name.casefold() for name in names}) < len(names)
    plainly_labels = any(map(_ROLE.fullmatch, names)) or (
        len(names) > 1 and all(name.isupper() and " " not in name for name in names)
    )
    if heading:  # a title, which nobody says
        return heading <= 50 and (plainly_labels or (someone_returns and len(names) > lines / 3))
    return plainly_labels or someone_returns or 1 < len(names) == lines
