"""What `train` and `adapt` share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from aligncli.cli.application import SOME_FAILED
from aligncli.cli.progress import progress
from aligncli.errors import SetupError

if TYPE_CHECKING:
    from aligncli.corpus import Failure

NewModel = Annotated[Path, Argument(metavar="MODEL", help="The file to write.", show_default=False)]
Seed = Annotated[
    int, Option(min=0, max=2**32, help="The same seed and corpus give the same model.")
]
Effort = Annotated[
    float, Option(min=0.001, max=1000, help="Take this many times the usual number of steps.")
]


def check_target(out: Path) -> None:
    """A slip of the arguments must not turn a transcript or a dictionary into a model."""
    from aligncli.acoustic.model_file import load_model

    if out.is_file() and out.stat().st_size:
        try:
            load_model(out)
        except SetupError:
            raise SetupError(
                f"{out} exists and is not a model, so it will not be replaced"
            ) from None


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


def finish(failures: Iterable["Failure"], summary: str, quiet: bool) -> None:
    from aligncli.cli.running import tell

    lines = [f"{failure.id}: {failure.cause}" for failure in failures]
    for line in lines + [summary] * (not quiet):
        tell(line)
    if lines:
        raise typer.Exit(SOME_FAILED)
