"""`aligncli score`"""

from functools import partial
from typing import Annotated, Literal

from typer import Option

from aligncli.cli import options


def score(
    corpus: options.CorpusOptions,
    per: Annotated[
        Literal["word", "utterance", "phone"], Option(help="What a row stands for.")
    ] = "word",
    below: Annotated[
        float | None,
        Option(min=0, max=1, metavar="P", help="Print only the rows with less confidence."),
    ] = None,
    as_json: options.Json = False,
    *,
    aligning: options.AlignerOptions,
    verdicts: options.VerdictsFile = None,
    running: options.RunOptions,
    shard: options.Shard = None,
) -> None:
    """Print each word's times and the confidence that it is right."""
    from aligncli.cli.running import Run, emit
    from aligncli.outputs import scores

    run = Run(corpus, running, shard, options.GivenOptions(verdicts=verdicts))
    pipeline = run.pipeline(aligning)
    if not as_json:
        emit("\t".join(scores.COLUMNS[per]) + "\n")
    for done in run.align(pipeline, partial(scores.lines, per, below, as_json), "Scoring"):
        emit(done.value or "")
    run.exit()
