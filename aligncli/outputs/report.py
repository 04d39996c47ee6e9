"""report.csv, and the dictionary of guessed pronunciations."""

from typing import NamedTuple

from aligncli.alignment import LOW_CONFIDENCE, NOISE, NOISE_WORD, AlignedWord, Alignment
from aligncli.corpus import Failure
from aligncli.outputs.aligned import AlignedUtterance, Outcome
from aligncli.outputs.scores import rounded

_NAMED = 10  # low-confidence words in a cause
# CMUdict lacks two in five French words, and under one in ten of Shakespeare's. A few are names.
_FOREIGN_SHARE, _FOREIGN_WORDS = 0.25, 4
_SAME_STRETCH = 1.0  # seconds: doubts this close are heard in one playing


class ReportRow(NamedTuple):
    id: str
    status: str
    confidence: float | None = None
    guessed: str = ""
    unspoken: str = ""
    cause: str = ""
    where: str = ""
    notes: str = ""

    @classmethod
    def of(cls, outcome: Outcome) -> "ReportRow":
        if isinstance(outcome, Failure):
            return cls(outcome.id, "failed", cause=outcome.cause)
        alignment, left_out = outcome.alignment, outcome.utterance.left_out
        return cls(
            outcome.utterance.id,
            alignment.status,
            rounded(alignment.confidence),
            " ".join(dict.fromkeys(word.word for word in alignment.words if word.guessed)),
            " ".join(word.word for word in alignment.unspoken),
            doubts(outcome),
            " ".join(f"{start:.2f}-{end:.2f}" for start, end in _doubtful_stretches(outcome)),
            ". ".join([*outcome.notes, *[f"not aligned: {left_out}"] * bool(left_out)]),
        )


def is_below(word: AlignedWord, least: float) -> bool:
    """Never of a noise, nor of a word that was read from a file and so has no confidence."""
    return word.word != NOISE_WORD and word.confidence is not None and word.confidence < least


def doubts(aligned: AlignedUtterance, least: float = LOW_CONFIDENCE) -> str:
    """Why an utterance's confidence is under `least`; empty if it is not."""
    words = enumerate(aligned.alignment.words)
    doubtful = [x for at, x in words if is_below(x, least) and at not in aligned.marked_bad]
    low = [word.word for word in doubtful if word.phones and word.index is not None]
    unspoken = sum(not word.phones for word in doubtful)
    extra = sum(p.end - p.start for word in doubtful if word.index is None for p in word.phones)
    foreign = doubtful and _seems_foreign(aligned.alignment)
    causes = [
        foreign and "many words in no dictionary (is --language right?)",
        aligned.marked_bad and "marked bad in review",
        unspoken and f"{unspoken} unspoken word{'s' * (unspoken > 1)}",
        extra and f"{extra:.1f} s of untranscribed speech",
        low and f"low confidence in {' '.join(low[:_NAMED])}{' ...' * (len(low) > _NAMED)}",
    ]
    return ", ".join(str(cause) for cause in causes if cause)


def _seems_foreign(alignment: Alignment) -> bool:
    guessed = sum(word.guessed for word in alignment.words)
    return guessed > max(_FOREIGN_WORDS, _FOREIGN_SHARE * len(alignment.words))


def _doubtful_stretches(aligned: AlignedUtterance) -> list[tuple[float, float]]:
    """In the file's time. An unspoken word is at the end of the word before it."""
    stretches: list[tuple[float, float]] = []
    start = end = 0.0
    for word in aligned.alignment.words:
        start, end = (word.phones[0].start, word.phones[-1].end) if word.phones else (end, end)
        if is_below(word, LOW_CONFIDENCE):
            near = stretches and start - stretches[-1][1] < _SAME_STRETCH
            stretches.append((stretches.pop()[0] if near else start, end))
    return [(aligned.in_file(start), aligned.in_file(end)) for start, end in stretches]


def guesses(alignment: Alignment) -> list[str]:
    """Dictionary lines for the words that no dictionary had."""
    spoken = (
        (word.word.lower(), " ".join(phone.label for phone in word.phones))
        for word in alignment.words
        if word.guessed and len(word.word.split()) == 1
    )
    return sorted({f"{word}\t{phones}\n" for word, phones in spoken if phones not in ("", NOISE)})
