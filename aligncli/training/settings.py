"""The options that `train` and `adapt` share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from aligncli.threads import usable_cores

Report = Callable[[str, int, int], None]  # a stage's name, its steps done, and its steps in all


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    effort: float = 1.0  # times the number of steps that suits the corpus's size
    device: Literal["auto", "cpu", "cuda"] = "auto"
    jobs: int | None = None
    report: Report = lambda stage, done, total: None
    sounds: Sequence[Sequence[Path]] = ()  # recordings with no speech, in kinds of equal weight

    @property
    def threads(self) -> int:
        return self.jobs or usable_cores()
