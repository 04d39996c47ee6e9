"""The page itself, which holds the list of passages."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from aligncli.outputs.review.passages import Passage
from aligncli.outputs.scores import rounded

SIGNATURE = '<meta name="generator" content="aligncli">'
_EXCERPT = 60  # characters: more than a row has room for


class Listing(NamedTuple):
    """A row of the page's list: a passage, or a failure that may have no audio to show."""

    id: str  # the utterance's
    cause: str = ""  # why it failed
    file: str = ""  # its script
    recording: str = ""  # the recording's id, if that is not the utterance's
    speaker: str = ""
    start: float = 0.0  # seconds into the file
    end: float = 0.0
    excerpt: str = ""  # its doubtful words, or else its first words
    confidence: float | None = None  # its worst word's
    doubtful: int = 0

    @classmethod
    def of(cls, passage: Passage, recording: str, file: str, cause: str = "") -> "Listing":
        id, offset = passage.utterance.id, passage.utterance.offset
        words = [punctuated.word for punctuated in passage.words]
        doubtful = [word.word for word in words if word.doubtful]
        text = "".join(x.before + x.word.word + x.after for x in passage.words)
        scores = [word.confidence for word in words if word.confidence is not None]
        return cls(
            id,
            cause,
            file,
            "" if recording == id else recording,
            passage.speaker,
            round(offset + passage.start, 4),
            round(offset + passage.end, 4),
            " ".join(doubtful or text.split())[:_EXCERPT],
            rounded(min(scores)) if scores else None,
            len(doubtful),
        )


def page(listings: Iterable[Listing], **data: Any) -> bytes:
    """Worst first. `data` is the rest of what the page's scripts read, such as its `title`."""

    def rank(x: Listing) -> tuple:
        return not x.cause, 1 if x.confidence is None else x.confidence, -x.doubtful, x.id, x.start

    data |= {"columns": Listing._fields, "rows": sorted(listings, key=rank)}

    def part(match: re.Match[str]) -> str:
        if match[1] == "data":
            return json.dumps(data).replace("<", "\\u003c")  # so that no text ends the script
        return _asset(match[1])

    return re.sub(r"\{\{(.+?)\}\}", part, _asset("page.html")).encode()


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
