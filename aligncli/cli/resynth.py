"""`aligncli resynth`"""

import sys
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from aligncli.cli import options
from aligncli.errors import SetupError


def resynth(
    corpus: options.CorpusOptions,
    out: Annotated[
        str,
        Argument(metavar="OUT", help="A folder for WAV files, or - for one on standard output."),
    ],
    source: Annotated[
        Literal["alignment", "mel"],
        Option("--from", help="Speak the aligned phones, or the recording's own spectrogram."),
    ] = "alignment",
    stereo: Annotated[
        bool, Option("--stereo", help="Put the recording on the left and this on the right.")
    ] = False,
    alignments: Annotated[
        Path | None,
        Option(metavar="DIR", help="Speak DIR/<id>.TextGrid instead of aligning again."),
    ] = None,
    vocoder: Annotated[
        str,
        Option(metavar="NAME", help="bundled, griffin-lim, or a UnivNet's folder or hub name."),
    ] = "griffin-lim",
    *,
    aligning: options.AlignerOptions,
    running: options.RunOptions,
    shard: options.Shard = None,
) -> None:
    """Speak the alignment back, to check it by ear."""
    from aligncli.cli.running import Run, load_aligner

    if alignments and source == "mel":
        raise SetupError("--from mel does not use --alignments")
    if alignments and not alignments.is_dir():
        raise SetupError(f"--alignments needs a folder of TextGrids, and {alignments} is not one")
    by_model = source == "alignment" and not alignments
    run = Run(corpus, running, shard, require_text=by_model)
    if out == "-":
        if sys.stdout.isatty():
            raise SetupError("a terminal cannot take audio: pipe it to a player, or name a folder")
        run.inputs, run.live = list(islice(run.inputs, 2)), False
        if len(run.inputs) > 1:
            raise SetupError("standard output takes one recording; for more, name a folder as OUT")

    from aligncli.runs.speaking import Speaking
    from aligncli.threads import one_torch_thread
    from aligncli.vocoder.resynthesis import Resynthesiser

    with one_torch_thread():
        speaking = Speaking(Resynthesiser.load(vocoder), None if out == "-" else Path(out), stereo)
        if by_model:
            aligner = load_aligner(aligning, running.device)
            results = run.align(aligner, lambda x: speaking.aligned(x, aligner.threads), "Speaking")
        else:
            results = run.each(
                lambda x, n: (None, speaking.unaligned(x, alignments, n)), "Speaking"
            )
        speaking.prepare()
        for _ in results:
            pass
    run.exit()
