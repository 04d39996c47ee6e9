"""`aligncli train`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from aligncli.cli import learning, options
from aligncli.errors import SetupError


def train(
    corpus: options.CorpusOptions,
    out: learning.NewModel,
    language: options.Language = None,
    dictionary: Annotated[
        Path | None,
        Option(help="Lines of `word phones`, in any phone set. The model keeps a copy."),
    ] = None,
    letters: Annotated[
        bool, Option("--letters", help="Take each letter for a phone, in any script.")
    ] = False,
    model: learning.BaseModel = None,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Start from nothing, not from a model.")
    ] = False,
    encoder: Annotated[
        Literal["residual", "nemo", "delightful"],
        Option(help="The network's shape. Any but the default starts from nothing."),
    ] = "residual",
    speaker: Annotated[
        bool,
        Option(help="Condition the encoder on each utterance's voice, and start from nothing."),
    ] = False,
    distance: options.Distance = None,
    *,
    learn: learning.LearningOptions,
    run: options.RunOptions,
) -> None:
    """Make an aligner for your language, dictionary or script, from audio and text alone."""
    from aligncli.acoustic.encoder import PRESETS
    from aligncli.acoustic.features import FRAME_RATE
    from aligncli.acoustic.model_file import BUNDLED
    from aligncli.cli.running import tell
    from aligncli.text import read_dictionary
    from aligncli.training.design import Design
    from aligncli.training.target import claim
    from aligncli.training.train import train

    from_scratch = from_scratch or encoder != "residual" or speaker
    if model and from_scratch:
        raise SetupError("--model cannot go with --from-scratch, --encoder or --speaker")
    base = None if from_scratch else model or BUNDLED
    origin = claim(out, "train", base, corpus.path, learn.overwrite)
    entries = read_dictionary(dictionary) if dictionary else {}
    shape = replace(PRESETS[encoder], speaker=speaker)
    design = Design(letters, entries, language, distance or "l2", shape, origin)
    inputs = corpus.read()
    if base and not letters and (language or not dictionary):  # else no model reads its text yet
        inputs = learning.settled(inputs, options.AlignerOptions(language, base, dictionary), run)
    with learning.settings(learn, run) as settings:
        trained = train(inputs, out, design, base, settings)
    for example in trained.left_out:
        stretch = f"{example.start / FRAME_RATE:.1f} to {example.end / FRAME_RATE:.1f} s"
        tell(f"{example.id}: left out {stretch}, where the transcript does not seem to match")
    learning.finish(trained.failures, f"Wrote {out}, from {60 * trained.hours:,.1f} min", run.quiet)
