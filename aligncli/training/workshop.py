"""The folder in which a corpus is held while a model learns from it."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import torch

from aligncli.acoustic.inventory import Units
from aligncli.acoustic.mels import FRAME_RATE
from aligncli.acoustic.model import Model
from aligncli.corpus import Failure, Input, Recording, Utterance
from aligncli.errors import SetupError
from aligncli.files import fingerprint
from aligncli.matching.matcher import Match, Matcher
from aligncli.text import Lexicon
from aligncli.threads import one_torch_thread, ordered_map, usable_cores
from aligncli.training.course import Course, Pool, Report
from aligncli.training.examples import LONGEST_EXAMPLE, Example, Examples, Labels
from aligncli.training.labelling import belongs, match_one
from aligncli.training.losses import Labelled, Transcribed
from aligncli.training.pieces import pieces
from aligncli.training.preparation import prepare


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    effort: float = 1.0  # times the number of steps that suits the corpus's size
    device: Literal["auto", "cpu", "cuda"] = "auto"
    jobs: int | None = None
    report: Report = lambda stage, done, total: None


class Workshop:
    def __init__(self, folder: Path, utterances: Sequence[Utterance], settings: Settings) -> None:
        self.examples, self.utterances, self.settings = Examples(folder), utterances, settings
        self.threads = settings.jobs or usable_cores()
        self.short: list[int] = []  # the numbers of the examples that lessons can use
        self.long: list[int] = []
        self.failures: list[Failure] = []
        self.hours = 0.0

    def read(self, lexicon: Lexicon, model: Model) -> None:
        stored = prepare(self.utterances, lexicon, model.inventory, self.examples, self.threads)
        for number, frames in enumerate(stored):
            self.settings.report("Reading", number + 1, len(self.utterances))
            if isinstance(frames, Failure):
                self.failures.append(frames)
            else:
                (self.short if frames <= LONGEST_EXAMPLE else self.long).append(number)
                self.hours += frames / FRAME_RATE / 3600
        self.require(self.short + self.long)

    def require(self, numbers: Sequence[int]) -> None:
        if not numbers:
            causes = "".join(f"\n{failure.id}: {failure.cause}" for failure in self.failures[:5])
            raise SetupError(f"the corpus has nothing to learn from{causes}")

    def cut(
        self, units: Callable[[], Units], scores: Callable[[torch.Tensor, Units], torch.Tensor]
    ) -> list[int]:
        """Store the pieces of the long examples, in place of any earlier ones."""

        def cut_one(number: int) -> list[Example]:
            return list(pieces(self.examples[number], self.examples, units, scores))

        numbers: list[int] = []
        for done, found in enumerate(ordered_map(cut_one, self.long, self.threads), 1):
            self.settings.report("Cutting long recordings", done, len(self.long))
            for piece in found:
                numbers.append(len(self.utterances) + len(numbers))
                self.examples[numbers[-1]] = piece
        return numbers

    def label(
        self,
        matcher: Matcher,
        numbers: Sequence[int],
        labels: Callable[[Example, Match, torch.Tensor], Labels],
    ) -> None:
        def label_one(number: int) -> None:
            example = self.examples[number]
            mels = self.examples.mels(example)
            self.examples.label(
                number, labels(example, match_one(matcher, mels, example.words), mels)
            )

        for done, _ in enumerate(ordered_map(label_one, numbers, self.threads), 1):
            self.settings.report("Labelling", done, len(numbers))

    def believed(self, numbers: Iterable[int]) -> list[int]:
        return [n for n in numbers if belongs(self.examples.labels(n), self.examples[n].words)]

    def transcribed(self, numbers: Sequence[int]) -> Pool[Transcribed]:
        def load(number: int) -> tuple[Transcribed, int]:
            example = self.examples[number]
            return Transcribed(self.examples.mels(example), example.words), example.frames

        self.require(numbers)
        return Pool(numbers, load)

    def labelled(self, numbers: Sequence[int]) -> Pool[Labelled]:
        def load(number: int) -> tuple[Labelled, int]:
            example = self.examples[number]
            return Labelled(
                self.examples.mels(example), self.examples.labels(number)
            ), example.frames

        self.require(numbers)
        return Pool(numbers, load)

    def course(self, model: Model, steps: float) -> Course:
        settings, checkpoint = self.settings, self.examples.folder / "checkpoint.safetensors"
        total = max(1, round(steps * settings.effort))
        return Course(model, total, settings.seed, self.threads, checkpoint, settings.report)


@contextmanager
def open_workshop(
    out: Path, corpus: Iterable[Input], settings: Settings, job: object
) -> Iterator[Workshop]:
    """Beside `out`. It stays if the work is interrupted, for a run of the same job to resume."""
    if out.is_dir():
        raise SetupError(f"{out} is a folder: give the path of the model file to write")
    inputs = list(corpus)
    utterances = [u for item in inputs if isinstance(item, Recording) for u in item.utterances]
    root = out.with_name(f".{out.name}.training")
    versions = fingerprint(*(fingerprint(u, _version(u.audio_path)) for u in utterances))
    folder = root / fingerprint(versions, job, settings.seed, settings.effort)
    try:
        if not folder.exists():
            shutil.rmtree(root, ignore_errors=True)
        workshop = Workshop(folder, utterances, settings)
    except OSError as error:
        raise SetupError(f"cannot write beside {out}: {error.strerror}") from None
    workshop.failures += [item for item in inputs if isinstance(item, Failure)]
    try:
        with one_torch_thread(), torch.random.fork_rng([]):
            torch.manual_seed(settings.seed)
            yield workshop
    except SetupError:
        shutil.rmtree(root)
        raise
    shutil.rmtree(root)


def _version(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None
