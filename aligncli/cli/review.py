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
    given: options.GivenOptions,
    running: options.RunOptions,
) -> None:
    """Write a page on which to see, hear, mark and retype the doubtful parts."""
    from aligncli.cli.running import Run, tell
    from aligncli.outputs.review.page import Listing
    from aligncli.runs.review_folder import ReviewFolder
    from aligncli.runs.sources import FromModel

    if str(out) == "-":
        raise SetupError("the page needs a folder as OUT")
    if attention and given.alignments:
        raise SetupError("--attention shows the model at work, so it cannot use --alignments")
    run = Run(corpus, running, given=given)
    pipeline = run.pipeline(aligning)
    source = pipeline.source
    shown = source.aligner.attention if attention and isinstance(source, FromModel) else None
    folder = ReviewFolder(out, shown, below)
    folder.prepare()
    listings: list[Listing] = []
    for done in run.align(pipeline, folder.save):
        listings += done.value or ()
        listings += folder.save_failures(done.failures, done.recording)
    folder.finish(corpus.path, listings, run.verdicts, aligning.language)
    if not running.quiet:
        tell(f"Open {folder.index.resolve().as_uri()}")
    run.exit()
