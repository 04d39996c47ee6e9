"""`aligncli align`"""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aligncli.alignment import LOW_CONFIDENCE
from aligncli.cli import options
from aligncli.cli.format_options import FormatOptions
from aligncli.cli.options import OUTPUT
from aligncli.errors import SetupError

_FILE_SUFFIXES = (".srt", ".vtt", ".ass", ".lrc", ".textgrid", ".eaf", ".txt", ".docx")


def align(
    corpus: options.CorpusOptions,
    out: Annotated[
        str, Argument(metavar="OUT", help="A folder, or - for JSON lines on standard output.")
    ],
    files: FormatOptions,
    sample_rate: Annotated[
        int,
        Option(
            min=1, max=10**6, help="Of the frames that durations count.", rich_help_panel=OUTPUT
        ),
    ] = 22050,
    *,
    frames: options.FrameOptions,
    strict: Annotated[
        bool,
        Option(
            "--strict",
            help="Fail doubtful utterances too, and list the others in kept.jsonl.",
            rich_help_panel=OUTPUT,
        ),
    ] = False,
    min_confidence: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            metavar="P",
            help="The least that --strict keeps.",
            show_default=str(LOW_CONFIDENCE),
            rich_help_panel=OUTPUT,
        ),
    ] = None,
    overwrite: options.Overwrite = False,
    aligning: options.AlignerOptions,
    given: options.GivenOptions,
    running: options.RunOptions,
    shard: options.Shard = None,
) -> None:
    """Write TextGrids, phone durations and a report."""
    from aligncli.cli.running import Run, emit
    from aligncli.outputs.durations import output_lines, recording_lines
    from aligncli.runs.align_outputs import REPORT, AlignOutputs

    if out == "-" and files.names:
        raise SetupError("--format needs a folder as OUT: standard output takes JSON lines only")
    if out.lower().endswith(_FILE_SUFFIXES) and not Path(out).is_dir():
        raise SetupError(
            f"OUT is a folder to write into, and {out} names a file. The output takes the "
            "recording's name, and a transcript goes after --transcript"
        )
    if min_confidence is not None and not strict:
        raise SetupError("--min-confidence says what --strict keeps, so it needs --strict")
    least = LOW_CONFIDENCE if strict and min_confidence is None else min_confidence
    framing = frames.framing(sample_rate)
    outputs = AlignOutputs(files.formats(framing), strict, aligning.language)
    run = Run(corpus, running, shard, given)
    if out == "-":
        for done in run.align(run.pipeline(aligning, least), partial(recording_lines, framing)):
            emit(done.value or output_lines(done.failures, framing))
    else:
        run.save(Path(out), outputs, aligning, overwrite, least)
    run.exit(None if out == "-" else Path(out) / REPORT)
