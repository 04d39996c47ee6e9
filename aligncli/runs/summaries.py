"""The files that cover a whole output folder, rebuilt from its journals in id order."""

import json
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path

from aligncli.corpus import Failure
from aligncli.files import atomic, digest, digest_file, write_atomically
from aligncli.outputs.aligned import AlignedUtterance
from aligncli.outputs.durations import durations_line
from aligncli.outputs.frames import Framing
from aligncli.outputs.plain import encode
from aligncli.outputs.report import ReportRow, guesses, write_report
from aligncli.runs import journal

REPORT, DURATIONS, GUESSED = "report.csv", "durations.jsonl", "guessed.dict"
OPENINGS = {REPORT: b"id,status,confidence,guessed,", DURATIONS: b'{"id": '}


def to_journal(
    outcomes: Iterable[AlignedUtterance | Failure], framing: Framing
) -> Iterator[object]:
    """Two values for each utterance, from which `rebuild` works."""
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            yield from ([ReportRow.of(outcome), []], None)
        else:
            yield [ReportRow.of(outcome), guesses(outcome.alignment)]
            yield durations_line(outcome, framing)


def rebuild(root: Path, lines: Iterable[journal.Place]) -> set[str]:
    """Write the report and the durations, and return the guessed dictionary's lines."""
    utterances, guessed = [], set()
    for line in lines:
        values = journal.values(line)
        for (about, _), (_, durations) in zip(values, values, strict=True):
            row, entries = json.loads(about)
            utterances.append((ReportRow(*row), durations))
            guessed.update(entries)
    utterances.sort(key=lambda utterance: utterance[0][:2])
    with atomic(root / DURATIONS) as partial, partial.open("wb") as file:
        file.writelines(place.read() + b"\n" for row, place in utterances if row.status != "failed")
    with (
        atomic(root / REPORT) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as text,
    ):
        write_report(text, map(itemgetter(0), utterances))
    return guessed


def write_guessed(path: Path, lines: set[str], record: Path, overwrite: bool) -> None:
    """Unless the user has corrected it: `record` lists the versions that were ours."""
    found, content = digest_file(path), encode("".join(sorted(lines)))
    ours = record.read_text().split() if record.exists() else []
    if found and found not in ours and not overwrite:
        return
    if not content:
        path.unlink(missing_ok=True)
    elif found != digest(content):
        write_atomically(record, f"{found} {digest(content)}".encode())
        write_atomically(path, content)
