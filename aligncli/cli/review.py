"""`aligncli review`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aligncli.cli import options
from aligncli.errors import SetupError


def review(
    corpus: options.CorpusOptions,
    out: Annotated[Path, Argument(metavar="OUT", help="A folder for the page and its passages.")],
    below: Annotated[
        float | None,
        Option(min=0, max=1, metavar="P", help="Keep only passages with a word below this."),
    ] = None,
    attention: Annotated[
        bool, Option("--attention", help="Also show the soft attention, with the path over it.")
    ] = False,
    *,
    aligning: options.AlignerOptions,
    running: options.RunOptions,
) -> None:
    """Write a page to look at and listen to the doubtful parts."""
    from aligncli.cli.running import Run, load_aligner, tell
    from aligncli.corpus import Failure
    from aligncli.outputs.review.page import Row
    from aligncli.runs.review_folder import ReviewFolder

    if str(out) == "-":
        raise SetupError("the page needs a folder as OUT")
    run = Run(corpus, running)
    aligner = load_aligner(aligning, running.device)
    folder = ReviewFolder(out, aligner.attention if attention else None, below)
    folder.prepare()
    rows: list[Row] = []
    failures: list[Failure] = []
    for done in run.align(aligner, folder.save):
        rows += done.value or ()
        failures += done.failures
    folder.finish(corpus.path.resolve().name if corpus.path else "Standard input", rows, failures)
    if not running.quiet:
        tell(f"Open {folder.index.resolve().as_uri()}")
    run.exit()
