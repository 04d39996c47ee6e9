"""`aligncli score`"""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from aligncli.cli import options

if TYPE_CHECKING:
    from aligncli.outputs.aligned import AlignedRecording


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
    running: options.RunOptions,
    shard: options.Shard = None,
) -> None:
    """Print each word's times and the confidence that it is right."""
    from aligncli.cli.running import Run, emit, load_aligner
    from aligncli.outputs import scores
    from aligncli.outputs.plain import json_line

    line = json_line if as_json else scores.tsv_line

    def lines(aligned: "AlignedRecording") -> str:
        rows = (row for utterance in aligned.utterances for row in scores.rows(utterance, per))
        return "".join(line(row) for row in rows if below is None or row["confidence"] < below)

    run = Run(corpus, running, shard)
    aligner = load_aligner(aligning, running.device)
    if not as_json:
        emit("\t".join(scores.COLUMNS[per]) + "\n")
    for done in run.align(aligner, lines, "Scoring"):
        emit(done.value or "")
    run.exit()
