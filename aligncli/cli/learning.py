"""What `train` and `adapt` share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from aligncli.cli.application import SOME_FAILED
from aligncli.cli.options import AlignerOptions, RunOptions
from aligncli.cli.progress import progress

if TYPE_CHECKING:
    from aligncli.corpus import Failure, Input
    from aligncli.training.settings import Settings

NewModel = Annotated[Path, Argument(metavar="MODEL", help="The file to write.", show_default=False)]
BaseModel = Annotated[
    Path | None,
    Option("--model", help="The model to start from.", show_default="the bundled model"),
]


@dataclass(frozen=True)
class LearningOptions:
    seed: Annotated[
        int, Option(min=0, max=2**32, help="The same seed and corpus give the same model.")
    ] = 0
    effort: Annotated[
        float, Option(min=0.001, max=1000, help="Take this many times the usual number of steps.")
    ] = 1.0
    overwrite: Annotated[
        bool,
        Option("--overwrite", help="Replace MODEL even if it came from another command or corpus."),
    ] = False


@contextmanager
def settings(learn: LearningOptions, run: RunOptions) -> Iterator["Settings"]:
    from aligncli.training.settings import Settings

    with stages(run.quiet) as report:
        yield Settings(learn.seed, learn.effort, run.device, run.jobs, report)


@contextmanager
def stages(quiet: bool) -> Iterator[Callable[[str, int, int], None]]:
    """One progress bar after another."""
    with ExitStack() as bar:
        shown, reached, advance = "", 0, None

        def report(stage: str, done: int, total: int) -> None:
            nonlocal shown, reached, advance
            if advance is None or stage != shown or done < reached:
                bar.close()
                shown, reached, advance = stage, 0, bar.enter_context(progress(stage, total, quiet))
            advance(done - reached)
            reached = done

        yield report


def settled(
    inputs: Iterable["Input"], aligning: AlignerOptions, run: RunOptions
) -> Iterator["Input"]:
    """Lets the audio say which labels are spoken and who is on which channel, as in `align`."""
    from aligncli import disambiguation
    from aligncli.aligner import Aligner
    from aligncli.corpus import Recording

    aligner = cache(lambda: Aligner.load(**asdict(aligning), device=run.device, threads=run.jobs))
    for item in inputs:
        if isinstance(item, Recording) and (
            item.guessed_channels or any(x.transcript for x in item.utterances)
        ):
            item = disambiguation.settled(aligner(), item)
        yield item


def finish(failures: Iterable["Failure"], summary: str, quiet: bool) -> None:
    from aligncli.cli.running import tell

    lines = [f"{failure.id}: {failure.cause}" for failure in failures]
    for line in lines + [summary] * (not quiet):
        tell(line)
    if lines:
        raise typer.Exit(SOME_FAILED)
