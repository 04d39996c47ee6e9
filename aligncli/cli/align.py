"""`aligncli align`"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from aligncli.cli import options
from aligncli.errors import SetupError

if TYPE_CHECKING:
    from aligncli.aligner import Aligner
    from aligncli.cli.running import Run
    from aligncli.outputs.aligned import AlignedRecording
    from aligncli.outputs.frames import Framing
    from aligncli.runs.folder import OutputFolder

_OUTPUT = "Output"


class Format(StrEnum):
    TEXTGRID = "textgrid"
    SHORT_TEXTGRID = "short-textgrid"
    JSON = "json"
    CTM = "ctm"
    PHONE_CTM = "phone-ctm"
    SRT = "srt"
    VTT = "vtt"
    NPY = "npy"


def align(
    corpus: options.Corpus,
    out: Annotated[
        str, Argument(metavar="OUT", help="A folder, or - for JSON lines on standard output.")
    ],
    text: options.Text = None,
    formats: Annotated[
        list[Format] | None,
        Option(
            "--format",
            "-f",
            metavar="NAME",
            case_sensitive=False,
            help=f"What to write for each recording: {', '.join(Format)}. Repeatable.",
            show_default=Format.TEXTGRID.value,
            rich_help_panel=_OUTPUT,
        ),
    ] = None,
    silence_label: Annotated[
        str, Option(help="The label of a pause in a TextGrid.", rich_help_panel=_OUTPUT)
    ] = "",
    sample_rate: Annotated[
        int,
        Option(
            min=1, max=10**6, help="Of the frames that durations count.", rich_help_panel=_OUTPUT
        ),
    ] = 22050,
    hop_length: Annotated[
        int, Option(min=1, max=10**6, help="Samples in each such frame.", rich_help_panel=_OUTPUT)
    ] = 256,
    no_center: Annotated[
        bool,
        Option("--no-center", help="Count frames as HiFi-GAN does.", rich_help_panel=_OUTPUT),
    ] = False,
    strict: Annotated[
        bool, Option("--strict", help="Fail doubtful utterances too.", rich_help_panel=_OUTPUT)
    ] = False,
    overwrite: Annotated[
        bool,
        Option(
            "--overwrite",
            help="Replace files in OUT that were corrected, or that aligncli did not write.",
            rich_help_panel=_OUTPUT,
        ),
    ] = False,
    model: options.Model = None,
    dictionary: options.Dictionary = None,
    distance: options.Distance = None,
    variants: options.Variants = "dictionary",
    prior_weight: options.PriorWeight = 0.0,
    device: options.Device = "auto",
    jobs: options.Jobs = None,
    shard: options.Shard = None,
    quiet: options.Quiet = False,
) -> None:
    """Write TextGrids, phone durations and a report."""
    from aligncli.cli.running import Run, load_aligner
    from aligncli.outputs.formats import Formats
    from aligncli.outputs.frames import Framing
    from aligncli.runs.folder import OutputFolder

    if out == "-" and formats:
        raise SetupError("--format needs a folder as OUT: standard output takes JSON lines only")
    names = tuple(sorted({name.value for name in formats or [Format.TEXTGRID]}))
    wanted = Formats(names, Framing(sample_rate, hop_length, not no_center), silence_label)
    run = Run(corpus, text, shard, jobs, quiet)
    aligner = load_aligner(model, dictionary, distance, device, variants, prior_weight)
    if out == "-":
        _print(run, aligner, wanted.framing, strict)
    else:
        source = None if run.live else Path(corpus)
        inputs = [path for path in (source, model, dictionary) if path]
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
