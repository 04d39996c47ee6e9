"""A progress bar on standard error, shown on a terminal only."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Protocol


class Advance(Protocol):
    def __call__(self, steps: float = 1, *, audio_seconds: float = 0, note: str = "") -> None:
        """Count finished steps. Audio is shown as a speed; a note is shown as it is."""


def shows_progress(quiet: bool) -> bool:
    return not quiet and sys.stderr.isatty()


@contextmanager
def progress(description: str, total: float | None, quiet: bool = False) -> Iterator[Advance]:
    if not shows_progress(quiet):
        yield lambda steps=1, *, audio_seconds=0, note="": None
        return

    from rich import progress as bars
    from rich.console import Console

    started, heard = monotonic(), 0.0
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn("{task.fields[note]}", markup=False),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # so that rows scroll above the bar
    ) as bar:
        task = bar.add_task(description, total=total, note="")

        def advance(steps: float = 1, *, audio_seconds: float = 0, note: str = "") -> None:
            nonlocal heard
            heard += audio_seconds
            speed = f"{heard / (monotonic() - started):,.0f}x real time " if heard else ""
            bar.update(task, advance=steps, note=speed + note)

        yield advance
