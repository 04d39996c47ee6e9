"""`aligncli align`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from aligncli.cli import options
from aligncli.cli.format_options import FormatOptions
from aligncli.cli.options import OUTPUT
from aligncli.errors import SetupError

if TYPE_CHECKING:
    from aligncli.aligner import Aligner
    from aligncli.cli.running import Run
    from aligncli.outputs.aligned import AlignedRecording
    from aligncli.outputs.frames import Framing
    from aligncli.runs.folder import OutputFolder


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
    hop_length: Annotated[
        int, Option(min=1, max=10**6, help="Samples in each such frame.", rich_help_panel=OUTPUT)
    ] = 256,
    no_center: Annotated[
        bool,
        Option("--no-center", help="Count frames as HiFi-GAN does.", rich_help_panel=OUTPUT),
    ] = False,
    strict: Annotated[
        bool, Option("--strict", help="Fail doubtful utterances too.", rich_help_panel=OUTPUT)
    ] = False,
    overwrite: Annotated[
        bool,
        Option(
            "--overwrite",
            help="Replace files in OUT that were corrected, or that aligncli did not write.",
            rich_help_panel=OUTPUT,
        ),
    ] = False,
    *,
    aligning: options.AlignerOptions,
    running: options.RunOptions,
    shard: options.Shard = None,
) -> None:
    """Write TextGrids, phone durations and a report."""
    from aligncli.cli.running import Run, load_aligner
    from aligncli.outputs.frames import Framing
    from aligncli.runs.folder import OutputFolder

    if out == "-" and files.names:
        raise SetupError("--format needs a folder as OUT: standard output takes JSON lines only")
    wanted = files.formats(Framing(sample_rate, hop_length, not no_center))
    run = Run(corpus, running, shard)
    aligner = load_aligner(aligning, running.device)
    if out == "-":
        _print(run, aligner, wanted.framing, strict)
    else:
        source = corpus.path
        inputs = [path for path in (source, aligning.model, aligning.dictionary) if path]
        settings = f"{aligner.fingerprint} {strict}"
        folder = OutputFolder(Path(out), wanted, settings, source, run.shard, overwrite, inputs)
        _save(run, aligner, folder, strict)
    run.exit()


def _print(run: "Run", aligner: "Aligner", framing: "Framing", strict: bool) -> None:
    from aligncli.cli.running import emit
    from aligncli.outputs.durations import output_lines

    def lines(aligned: "AlignedRecording") -> str:
        return output_lines(aligned.outcomes, framing)

    for done in run.align(aligner, lines, strict=strict):
        emit(done.value or output_lines(done.failures, framing))


def _save(run: "Run", aligner: "Aligner", folder: "OutputFolder", strict: bool) -> None:
    from aligncli.cli.running import tell

    with folder.opened():
        run.skip(folder.is_done)
        for done in run.align(aligner, folder.save, strict=strict):
            if done.value is None:
                folder.note_failed(done.id, done.failures)
                continue
            folder.note_saved(done.id)
            for path in done.value:
                tell(f"{path} has been edited, so it is kept; --overwrite replaces it")
