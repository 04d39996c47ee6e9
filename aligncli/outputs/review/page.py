"""The page, with its list of passages, and each passage's script."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from aligncli.alignment import LOW_CONFIDENCE
from aligncli.corpus import Failure
from aligncli.outputs.review.passages import Attention, Passage
from aligncli.outputs.scores import rounded

SIGNATURE = '<meta name="generator" content="aligncli">'
_EXCERPT = 60  # characters


class Row(NamedTuple):
    """A passage, or a failure, in the page's list."""

    id: str
    text: str  # its doubtful words, its first words, or the cause of the failure
    confidence: float = -1
    doubtful: int = 0
    file: str = ""
    start: float | None = None  # if it is only part of its utterance

    @classmethod
    def of(cls, passage: Passage, file: str) -> "Row":
        aligned, words = passage.aligned, passage.words
        doubtful = [word for word in words if word.confidence < LOW_CONFIDENCE]
        is_part = passage.end - passage.start < aligned.audio.duration
        return cls(
            aligned.utterance.id,
            " ".join(word.word for word in (doubtful or words)[:_EXCERPT])[:_EXCERPT],
            rounded(min(word.confidence for word in words)),
            len(doubtful),
            file,
            aligned.in_file(passage.start) if is_part else None,
        )


def script(passage: Passage, attention: Attention | None) -> bytes:
    return f"document.currentScript.passage = {json.dumps(passage.data(attention))};\n".encode()


def page(title: str, rows: Iterable[Row], failures: Iterable[Failure]) -> bytes:
    listed = [*(Row(failure.id, failure.cause) for failure in failures), *rows]
    listed.sort(key=lambda row: (row.confidence, -row.doubtful, row.id, row.start or 0))
    data = {"title": title, "low": LOW_CONFIDENCE, "columns": Row._fields, "rows": listed}

    def part(match: re.Match[str]) -> str:
        if match[1] == "data":
            return json.dumps(data).replace("<", "\\u003c")  # so that no text ends the script
        return _asset(match[1])

    return re.sub(r"\{\{(.+?)\}\}", part, _asset("page.html")).encode()


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
