"""CHAT, the format of CHILDES and TalkBank."""

import re

from aligncli.corpus.transcripts.transcript import Mark, Transcript
from aligncli.errors import InputError

MAX_UTTERANCE = 20_000  # characters, or 20 minutes. The parser's time grows with their square
# What pylangacq's audible text still has of CHAT's codes, and what each is in plain text.
_CODES = [
    (r"&=(\S+)|\b(xxx|yyy|www)\b", r"[\1\2]"),
    (r"(?<=\w)[+_](?=\w)", "-"),
    (r"\+[^\w\s]*?(\.\.\.|[.?!])(?!\S)", r"\1"),
    (r"\+\S*|(?<=\w)[:^]+|[‡„↑↓]", ""),
    (r"(?<! ) ++(?=[.?!,])", ""),
]


def parse_chat(text: str) -> Transcript:
    from pylangacq import CHAT

    # An empty row, or spaces in place of the tab, would lose a turn without a word of warning.
    text = re.sub(r"^(\*[^\s:]+:) +", "\\1\t", re.sub(r"\n\s*\n", "\n", text), flags=re.MULTILINE)
    if any(x[:1] == "*" and len(x) > MAX_UTTERANCE for x in re.split(r"\n(?!\t)", text)):
        raise InputError(f"an utterance is longer than the limit of {MAX_UTTERANCE:,} characters")
    try:
        chat = CHAT.from_strs([text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    except ValueError as error:
        raise InputError(f"it is not valid CHAT ({error})") from None
    lines, marks, at = [], [], 0
    for utterance in chat.utterances():
        said = utterance.audible or ""
        for code, plain in _CODES:
            said = re.sub(code, plain, said)
        if utterance.participant and re.search(r"\w", said):
            marks.append(Mark("label", at, at, group=utterance.participant))
            if utterance.time_marks:
                marks.append(Mark("stamp", at, at, seconds=utterance.time_marks[0] / 1000))
            lines.append(said.strip())
            at += len(lines[-1]) + 1
    return Transcript("\n".join(lines), tuple(marks))
