"""What `align` puts into its folder: each recording's formats, and summaries in id order."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aligncli.corpus import Failure, Recording
from aligncli.files import atomic
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance
from aligncli.outputs.durations import DURATIONS, durations_line
from aligncli.outputs.formats import Formats
from aligncli.outputs.plain import encode, json_line, write_csv
from aligncli.outputs.report import ReportRow, guesses
from aligncli.runs import journal
from aligncli.runs.command_outputs import Rendered

REPORT, GUESSED, KEPT = "report.csv", "guessed.dict", "kept.jsonl"


@dataclass(frozen=True, slots=True)
class AlignOutputs:
    """Each utterance has two values in the journal: its report, then its line of durations.

    The first is a list of the report's row, the guessed words' entries and any manifest row.
    """

    formats: Formats
    lists_kept: bool = False
    language: str | None = None  # of utterances that name none

    journal_suffix = journal.SUFFIX
    summaries = {REPORT: b"id,status,confidence,guessed,", DURATIONS: b'{"id": '}
    editable = (GUESSED, KEPT)
    makes_clips = False

    @property
    def names_audio(self) -> bool:
        return self.formats.names_audio

    @property
    def pause_label(self) -> str:
        return self.formats.silence

    def render(self, aligned: AlignedRecording) -> Rendered:
        values = self.failed(aligned.failures)
        for utterance in aligned.utterances:
            report: list[object] = [ReportRow.of(utterance), guesses(utterance.alignment)]
            if self.lists_kept:
                report.append(_manifest_row(aligned.recording, utterance, self.language))
            values += [report, durations_line(utterance, self.formats.framing)]
        return Rendered(self.formats.files(aligned).items(), values)

    def failed(self, failures: Iterable[Failure]) -> list[object]:
        return [value for x in failures for value in ([ReportRow.of(x), []], None)]

    def summarise(self, root: Path, lines: Iterable[journal.Place]) -> dict[str, bytes]:
        utterances, guessed = [], set()
        for line in lines:
            values = journal.values(line)
            for (report, _), (_, durations) in zip(values, values, strict=True):
                row, entries, *kept = json.loads(report)
                utterances.append((ReportRow(*row), durations, "".join(map(json_line, kept))))
                guessed.update(entries)
        utterances.sort(key=lambda utterance: utterance[0][:2])
        with atomic(root / DURATIONS) as partial, partial.open("wb") as file:
            aligned = (place for row, place, _ in utterances if row.status != "failed")
            file.writelines(place.read() + b"\n" for place in aligned)
        write_csv(root / REPORT, ReportRow._fields, (row for row, *_ in utterances))
        manifest = "".join(kept for *_, kept in utterances)
        return {GUESSED: encode("".join(sorted(guessed))), KEPT: encode(manifest)}


def _manifest_row(
    recording: Recording, aligned: AlignedUtterance, language: str | None
) -> dict[str, Any]:
    """A line of a NeMo manifest, with all the fields of the user's own if there was one."""
    utterance = aligned.utterance
    row = json.loads(recording.row, strict=False) if recording.row else {}
    row |= {"id": utterance.id, "audio_filepath": str(utterance.audio_path.absolute())}
    if isinstance(utterance.text, str):  # as it was aligned, since a reviewer may have retyped it
        key = "normalized_text" if row.get("normalized_text") else "text"
        row[key] = " ".join(utterance.text.split())
    else:
        row["tokens"] = utterance.text
    optional = {
        "duration": round(aligned.audio.duration, 6),
        "offset": utterance.offset or None,
        "speaker": utterance.speaker,
        "language": utterance.language or language,
    }
    return row | {key: x for key, x in optional.items() if x is not None and key not in row}
