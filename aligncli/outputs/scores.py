"""The rows that `score` prints."""

from collections.abc import Iterator
from typing import Any, Literal

from aligncli.alignment import AlignedWord
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance
from aligncli.outputs.plain import json_line, one_line

Unit = Literal["word", "utterance", "phone"]
ScoreRow = dict[str, Any]

_MEASURES = ("start", "end", "distance", "confidence")
COLUMNS: dict[Unit, tuple[str, ...]] = {
    "word": ("id", "index", "word", *_MEASURES, "phones"),
    "phone": ("id", "index", "word", *_MEASURES, "phone"),
    "utterance": ("id", "status", "words", *_MEASURES, "doubtful", "worst"),
}


def rows(aligned: AlignedUtterance, unit: Unit) -> Iterator[ScoreRow]:
    return {"word": _words, "phone": _phones, "utterance": _utterance}[unit](aligned)


def lines(unit: Unit, below: float | None, as_json: bool, aligned: AlignedRecording) -> str:
    found = (row for utterance in aligned.utterances for row in rows(utterance, unit))
    chosen = (row for row in found if below is None or _confidence(row["confidence"]) < below)
    return "".join(map(json_line if as_json else tsv_line, chosen))


def tsv_line(row: ScoreRow) -> str:
    return "\t".join([_cell(value) for value in row.values()]) + "\n"


def word_fields(aligned: AlignedUtterance, word: AlignedWord) -> ScoreRow:
    return {"word": word.word, **_measures(*aligned.times(word), word.distance, word.confidence)}


def rounded(score: float | None) -> float | None:
    """Downwards, so that what is printed is below a threshold just when the score is."""
    return None if score is None else int(score * 10_000 + 1e-6) / 10_000


def _confidence(score: float | None) -> float:
    """What has no score, such as a noise, claims nothing that could be wrong."""
    return 1.0 if score is None else score


def _measures(
    start: float | None, end: float | None, distance: float | None, confidence: float | None
) -> ScoreRow:
    return dict(zip(_MEASURES, (start, end, rounded(distance), rounded(confidence)), strict=True))


def _words(aligned: AlignedUtterance) -> Iterator[ScoreRow]:
    for word in aligned.alignment.words:
        yield {
            "id": aligned.utterance.id,
            "index": word.index,
            **word_fields(aligned, word),
            "phones": [phone.label for phone in word.phones],
        }


def _phones(aligned: AlignedUtterance) -> Iterator[ScoreRow]:
    for word in aligned.alignment.words:
        for label, start, end, *scores in word.phones:
            yield {
                "id": aligned.utterance.id,
                "index": word.index,
                "word": word.word,
                **_measures(aligned.in_file(start), aligned.in_file(end), *scores),
                "phone": label,
            }


def _utterance(aligned: AlignedUtterance) -> Iterator[ScoreRow]:
    alignment = aligned.alignment
    edges = aligned.in_file(0), aligned.in_file(alignment.duration)
    yield {
        "id": aligned.utterance.id,
        "status": alignment.status,
        "words": sum(word.index is not None for word in alignment.words),
        **_measures(*edges, alignment.distance, alignment.confidence),
        "doubtful": sum(word.doubtful for word in alignment.words),
        "worst": min(alignment.words, key=lambda word: _confidence(word.confidence)).word,
    }


def _cell(value: Any) -> str:
    if isinstance(value, list):
        value = " ".join(value)
    return "" if value is None else one_line(str(value))
