"""Sums up the boundary errors of a folder of TextGrids."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aligncli.errors import InputError, SetupError
from aligncli.evaluation.boundaries import (
    count_phone_boundaries,
    count_word_boundaries,
    phone_boundaries,
    word_boundaries,
)
from aligncli.evaluation.labels import PAUSE, phone_class
from aligncli.evaluation.tiers import SpeakerTiers, find_textgrids, read_speaker_tiers

TOLERANCES_MS = (10, 20, 25, 50, 100)


@dataclass(frozen=True, slots=True)
class Figures:
    boundaries: int
    mean_ms: float  # of the absolute error
    median_ms: float
    bias_ms: float  # the median signed error: positive is late
    within_ms: dict[int, float]  # the percentage of boundaries within each tolerance

    @classmethod
    def of(cls, errors: Sequence[float], tolerances: Sequence[int] = TOLERANCES_MS) -> "Figures":
        """From signed errors in seconds."""
        signed = 1000 * np.asarray(errors)
        size = np.abs(signed)
        within = {limit: 100 * float(np.mean(size.round(5) <= limit)) for limit in tolerances}
        middles = float(np.median(size)), float(np.median(signed))
        return cls(len(size), float(size.mean()), *middles, within)


@dataclass(frozen=True, slots=True)
class Evaluation:
    tiers: dict[str, Figures]  # `words` and `phones`, where the reference has them
    covered: dict[str, float]  # the percentage of the reference's boundaries that were compared
    classes: dict[str, Figures]  # phone boundaries by what they part, such as `stop>vowel`
    files: int
    problems: list[str]  # files that are missing or unreadable


def evaluate(
    reference: Path,
    hypothesis: Path,
    mapping: Mapping[str, str] = {},
    tolerances: Sequence[int] = TOLERANCES_MS,
) -> Evaluation:
    """Compare two TextGrids, or two folders whose TextGrids pair by relative path."""
    errors = {"words": array("d"), "phones": array("d")}
    compared, total = dict.fromkeys(errors, 0), dict.fromkeys(errors, 0)
    by_class: dict[str, array[float]] = defaultdict(lambda: array("d"))
    problems: list[str] = []
    files = _paired_files(reference, hypothesis)
    for wanted, found in (pair for paths in files for pair in _paired_speakers(*paths, problems)):
        total["words"] += count_word_boundaries(wanted.words)
        total["phones"] += count_phone_boundaries(wanted.phones, mapping)
        for boundary in word_boundaries(wanted.words, found.words):
            errors["words"].append(boundary.error)
            compared["words"] += 1
        for boundary in phone_boundaries(wanted.phones, found.phones, mapping):
            errors["phones"].append(boundary.error)
            # The start of a pause that the reference lacks is an error, but covers nothing more.
            compared["phones"] += boundary.edge == "start" or not boundary.after
            sides = (phone_class(x) if x else PAUSE for x in (boundary.before, boundary.after))
            by_class[">".join(sides)].append(boundary.error)
    if not any(errors.values()):
        cause = problems[0] if problems else "their labels have nothing in common"
        raise SetupError(f"nothing in {reference} and {hypothesis} could be compared: {cause}")
    return Evaluation(
        tiers={tier: Figures.of(found, tolerances) for tier, found in errors.items() if found},
        covered={tier: 100 * compared[tier] / count for tier, count in total.items() if count},
        classes={name: Figures.of(by_class[name], tolerances) for name in sorted(by_class)},
        files=len(files),
        problems=problems,
    )


def _paired_files(reference: Path, hypothesis: Path) -> list[tuple[Path, Path]]:
    for path in (reference, hypothesis):
        if not path.exists():
            raise SetupError(f"{path} does not exist")
    if reference.is_file():
        return [(reference, hypothesis / reference.name if hypothesis.is_dir() else hypothesis)]
    wanted, found = find_textgrids(reference), find_textgrids(hypothesis)
    if not wanted:
        raise SetupError(f"{reference} has no TextGrids")
    return [
        (path, found.get(name, hypothesis / path.relative_to(reference)))
        for name, path in wanted.items()
    ]


def _paired_speakers(
    reference: Path, hypothesis: Path, problems: list[str]
) -> Iterator[tuple[SpeakerTiers, SpeakerTiers]]:
    wanted, found = _read(reference, problems), _read(hypothesis, problems)
    if len(wanted) == len(found) == 1:
        yield from zip(wanted.values(), found.values(), strict=True)
    else:
        yield from ((tiers, found.get(name, SpeakerTiers())) for name, tiers in wanted.items())


def _read(path: Path, problems: list[str]) -> dict[str, SpeakerTiers]:
    try:
        if path.exists():
            return read_speaker_tiers(path)
        problems.append(f"{path} is missing")
    except InputError as error:
        problems.append(str(error))
    return {}
