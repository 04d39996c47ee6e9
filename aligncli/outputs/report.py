"""report.csv, and the dictionary of guessed pronunciations."""

import csv
import re
from collections.abc import Iterable
from typing import NamedTuple, TextIO

from aligncli.alignment import LOW_CONFIDENCE, NOISE, Alignment
from aligncli.corpus import Failure
from aligncli.outputs.aligned import AlignedUtterance
from aligncli.outputs.plain import one_line
from aligncli.outputs.scores import rounded

# Where lists are written with semicolons, a spreadsheet starts a new cell after each.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[-=+@])')
_NAMED = 10  # low-confidence words in a cause


class ReportRow(NamedTuple):
    id: str
    status: str
    confidence: float | None = None
    guessed: str = ""
    unspoken: str = ""
    cause: str = ""

    @classmethod
    def of(cls, outcome: AlignedUtterance | Failure) -> "ReportRow":
        if isinstance(outcome, Failure):
            return cls(outcome.id, "failed", cause=outcome.cause)
        alignment = outcome.alignment
        return cls(
            outcome.utterance.id,
            alignment.status,
            rounded(alignment.confidence),
            " ".join(dict.fromkeys(word.word for word in alignment.words if word.guessed)),
            " ".join(word.word for word in alignment.unspoken),
            doubts(alignment),
        )


def doubts(alignment: Alignment) -> str:
    """Why an utterance is doubtful; empty if it is not."""
    doubtful = [word for word in alignment.words if word.confidence < LOW_CONFIDENCE]
    low = [word.word for word in doubtful if word.phones and word.index is not None]
    unspoken = sum(not word.phones for word in doubtful)
    extra = sum(p.end - p.start for word in doubtful if word.index is None for p in word.phones)
    causes = [
        unspoken and f"{unspoken} unspoken word{'s' * (unspoken > 1)}",
        extra and f"{extra:.1f} s of untranscribed speech",
        low and f"low confidence in {' '.join(low[:_NAMED])}{' ...' * (len(low) > _NAMED)}",
    ]
    return ", ".join(str(cause) for cause in causes if cause)


def write_report(file: TextIO, rows: Iterable[ReportRow]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(ReportRow._fields)
    for row in rows:
        writer.writerow(_FORMULA.sub(r"\1'", one_line(x)) if isinstance(x, str) else x for x in row)


def guesses(alignment: Alignment) -> list[str]:
    """Dictionary lines for the words that no dictionary had."""
    spoken = (
        (word.word.lower(), " ".join(phone.label for phone in word.phones))
        for word in alignment.words
        if word.guessed and len(word.word.split()) == 1
    )
    return sorted({f"{word}\t{phones}\n" for word, phones in spoken if phones not in ("", NOISE)})
