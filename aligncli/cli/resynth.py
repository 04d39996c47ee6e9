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
    vocoder: Annotated[
        str,
        Option(metavar="NAME", help="bundled, griffin-lim, or a UnivNet's folder or hub name."),
    ] = "bundled",
    *,
    given: options.GivenOptions,
    aligning: options.AlignerOptions,
    running: options.RunOptions,
    shard: options.Shard = None,
) -> None:
    """Speak the alignment back, to check it by ear."""
    from aligncli.cli.running import Run

    if source == "mel" and (given.alignments or given.verdicts):
        raise SetupError("--from mel does not use --alignments or --verdicts")
    run = Run(corpus, running, shard, given, require_text=source == "alignment")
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
        resynthesiser, folder = Resynthesiser.load(vocoder), None if out == "-" else Path(out)
        pipeline = run.pipeline(aligning, use_transcripts=False) if source == "alignment" else None
        speaking = Speaking(resynthesiser, folder, stereo, pipeline)
        speaking.prepare()
        for _ in run.results(speaking.work, "Speaking"):
            pass
    run.exit()
