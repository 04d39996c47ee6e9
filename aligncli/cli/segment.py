"""`aligncli segment`"""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aligncli.alignment import LOW_CONFIDENCE
from aligncli.cli import options
from aligncli.cli.options import OUTPUT
from aligncli.errors import SetupError


def segment(
    corpus: options.CorpusOptions,
    out: Annotated[Path, Argument(metavar="OUT", help="A folder for the training set.")],
    min_seconds: Annotated[
        float, Option(min=0, help="The shortest clip.", rich_help_panel=OUTPUT)
    ] = 2.0,
    max_seconds: Annotated[
        float, Option(min=0.1, max=600, help="The longest clip.", rich_help_panel=OUTPUT)
    ] = 15.0,
    min_confidence: Annotated[
        float,
        Option(
            min=0,
            max=1,
            metavar="P",
            help="The least for a word in a clip.",
            rich_help_panel=OUTPUT,
        ),
    ] = LOW_CONFIDENCE,
    sample_rate: Annotated[
        int | None,
        Option(
            min=1000,
            max=384_000,
            help="Resample the clips.",
            show_default="each recording's own",
            rich_help_panel=OUTPUT,
        ),
    ] = None,
    *,
    frames: options.FrameOptions,
    overwrite: options.Overwrite = False,
    aligning: options.AlignerOptions,
    given: options.GivenOptions,
    running: options.RunOptions,
    shard: options.Shard = None,
) -> None:
    """Cut long recordings into a TTS training set: clips, texts and durations."""
    from aligncli.cli.running import Run, tell
    from aligncli.clips.cutting import Limits
    from aligncli.runs.segment_outputs import DROPPED, SegmentOutputs

    if not min_seconds < max_seconds:
        raise SetupError("--min-seconds must be less than --max-seconds")
    if str(out) == "-":
        raise SetupError("a training set needs a folder as OUT")
    if corpus.path and out.resolve() == corpus.path.resolve():
        raise SetupError(
            "OUT cannot be the corpus: its metadata.csv would be taken for the corpus's"
        )
    limits = Limits(min_seconds, max_seconds, min_confidence)
    run = Run(corpus, running, shard, given)
    outputs = SegmentOutputs(limits, frames.framing(), sample_rate, aligning.language)
    sums = run.save(out, outputs, aligning, overwrite)
    if sums["words"] and not running.quiet:
        length = timedelta(seconds=round(sums["seconds"]))
        words = f"{sums['kept words']:,.0f} of {sums['words']:,.0f} words"
        tell(f"Cut {sums['clips']:,.0f} clips ({length}) with {words}; see {out / DROPPED}")
    run.exit()
