"""The command line: one module per command, which parses, calls and prints.

Commands import torch, numpy and rich inside their functions, so that `--help` does not wait.
To add a command, import its function here and pass it to `app.add`.
"""

import gc
import os
import sys
from contextlib import suppress
from typing import Annotated

from typer import Exit, Option

from aligncli.cli.adapt import adapt
from aligncli.cli.align import align
from aligncli.cli.application import Application
from aligncli.cli.evaluate import evaluate
from aligncli.cli.languages import languages
from aligncli.cli.resynth import resynth
from aligncli.cli.review import review
from aligncli.cli.score import score
from aligncli.cli.segment import segment
from aligncli.cli.train import train

app = Application(
    help="A forced aligner: when each word and phoneme of a transcript was spoken.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add(align)
app.add(segment)
app.add(score)
app.add(resynth)
app.add(review)
app.add(train)
app.add(adapt)
app.add(evaluate)
app.add(languages)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("aligncli"))
        raise Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(100_000)  # by default it would scan torch's objects over and over as they load
    try:
        app(prog_name="aligncli")
    except SystemExit as end:
        # Every file is closed by now. An orderly shutdown would spend a long time taking torch
        # apart, and aborts if a thread is still waiting for standard input.
        with suppress(OSError):  # it has been reported, or the reader has gone
            sys.stdout.flush()
        os._exit(int(end.code or 0))
