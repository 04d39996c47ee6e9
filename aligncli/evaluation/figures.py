"""Sums up the boundary errors of a folder of TextGrids."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np

from aligncli.corpus.aligned_tiers import SpeakerTiers, find_textgrids, read_speaker_tiers
from aligncli.errors import InputError, SetupError
from aligncli.evaluation.boundaries import Speech, match_phones, match_words
from aligncli.evaluation.labels import phone_class
from aligncli.runs import workers

TOLERANCES_MS = (10, 20, 25, 50, 100)
_BATCH = 64  # files: about 0.1 s of work, and two of them repay forking a worker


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


@dataclass(slots=True)
class _Tally:
    """Signed errors by tier and by class, and the counts behind `covered`."""

    tiers: dict[str, array] = field(default_factory=lambda: defaultdict(partial(array, "d")))
    classes: dict[str, array] = field(default_factory=lambda: defaultdict(partial(array, "d")))
    compared: Counter[str] = field(default_factory=Counter)
    total: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)

    def add_words(self, reference: Speech, hypothesis: Speech) -> None:
        errors = [boundary.error for boundary in match_words(reference, hypothesis)]
        self.tiers["words"].extend(errors)
        self.compared["words"] += len(errors)
        self.total["words"] += 2 * len(reference.labels)

    def add_phones(self, reference: Speech, hypothesis: Speech) -> None:
        errors, compared = self.tiers["phones"], 0
        for boundary in match_phones(reference, hypothesis):
            errors.append(error := boundary.error)
            self.classes[_class_pair(boundary.before, boundary.after)].append(error)
            # The start of a pause that the reference lacks is an error, but covers nothing more.
            compared += boundary.edge == "start" or not boundary.after
        self.compared["phones"] += compared
        if reference.labels:
            self.total["phones"] += len(reference.labels) + reference.after.count("")

    def merge(self, other: "_Tally") -> None:
        for ours, theirs in (self.tiers, other.tiers), (self.classes, other.classes):
            for name, errors in theirs.items():
                ours[name] += errors
        self.compared.update(other.compared)
        self.total.update(other.total)
        self.problems += other.problems


def evaluate(
    reference: Path,
    hypothesis: Path,
    mapping: Mapping[str, str] = {},
    tolerances: Sequence[int] = TOLERANCES_MS,
    jobs: int = 1,
) -> Evaluation:
    """Compare two TextGrids, or two folders whose TextGrids pair by relative path."""
    files = _paired_files(reference, hypothesis)
    count = partial(_count, mapping)
    tally = count(files[:1])  # which loads the compiled search, so that workers need not
    batches = [files[at : at + _BATCH] for at in range(1, len(files), _BATCH)]
    processes = min(jobs, len(batches) // 2)
    with closing(workers.start(count, processes, workers.CAN_FORK, spawn=True)) as pool:
        for result in [pool.submit(batch) for batch in batches]:
            tally.merge(result())
    if not any(tally.tiers.values()):
        cause = tally.problems[0] if tally.problems else "their labels have nothing in common"
        raise SetupError(f"nothing in {reference} and {hypothesis} could be compared: {cause}")
    return Evaluation(
        tiers={tier: Figures.of(x, tolerances) for tier, x in tally.tiers.items() if x},
        covered={tier: 100 * tally.compared[tier] / n for tier, n in tally.total.items() if n},
        classes={name: Figures.of(x, tolerances) for name, x in sorted(tally.classes.items())},
        files=len(files),
        problems=tally.problems,
    )


def _count(mapping: Mapping[str, str], files: list[tuple[Path, Path]]) -> _Tally:
    tally = _Tally()
    for paths in files:
        for pair in _paired_speakers(*paths, tally.problems):
            tally.add_words(*(Speech.of_words(tiers.words) for tiers in pair))
            tally.add_phones(*(Speech.of_phones(tiers.phones, mapping) for tiers in pair))
    return tally


@cache
def _class_pair(before: str, after: str) -> str:
    return f"{phone_class(before)}>{phone_class(after)}"


def _paired_files(reference: Path, hypothesis: Path) -> list[tuple[Path, Path]]:
    for path in (reference, hypothesis):
        if not path.exists():
            raise SetupError(f"{path} does not exist")
    if reference.is_file():
        return [(reference, hypothesis / reference.name if hypothesis.is_dir() else hypothesis)]
    references, hypotheses = find_textgrids(reference), find_textgrids(hypothesis)
    if not references:
        raise SetupError(f"{reference} has no TextGrids")
    return [
        (path, hypotheses.get(name) or hypothesis / path.relative_to(reference))
        for name, path in references.items()
    ]


def _paired_speakers(
    reference: Path, hypothesis: Path, problems: list[str]
) -> Iterator[tuple[SpeakerTiers, SpeakerTiers]]:
    references, hypotheses = _read(reference, problems), _read(hypothesis, problems)
    if len(references) == len(hypotheses) == 1:
        yield from zip(references.values(), hypotheses.values(), strict=True)
    else:
        for name, tiers in references.items():
            if hypotheses and name not in hypotheses and (tiers.words or tiers.phones):
                names = ", ".join(map(repr, hypotheses))
                problems.append(f"{hypothesis} has no speaker {name!r}: its speakers are {names}")
            yield tiers, hypotheses.get(name, SpeakerTiers())


def _read(path: Path, problems: list[str]) -> dict[str, SpeakerTiers]:
    try:
        if path.exists():
            return read_speaker_tiers(path)
        problems.append(f"{path} is missing")
    except InputError as error:
        problems.append(str(error))
    return {}
