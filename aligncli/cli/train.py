"""`aligncli train`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from aligncli.cli import learning, options


def train(
    corpus: options.Corpus,
    out: learning.NewModel,
    text: options.Text = None,
    dictionary: Annotated[
        Path | None,
        Option(help="Lines of `word phones`, in any phone set. The model keeps a copy."),
    ] = None,
    letters: Annotated[
        bool, Option("--letters", help="Take each letter for a phone, in any script.")
    ] = False,
    encoder: Annotated[
        Literal["residual", "nemo", "delightful"], Option(help="The network's shape.")
    ] = "residual",
    speaker: Annotated[
        bool | None,
        Option(
            "--speaker/--no-speaker",
            help="Condition the encoder on each utterance's voice.",
            show_default="the encoder's own",
        ),
    ] = None,
    distance: options.Distance = None,
    seed: learning.Seed = 0,
    effort: learning.Effort = 1.0,
    device: options.Device = "auto",
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Make a new aligner, for any language, from audio and text alone."""
    from aligncli.acoustic.encoder import PRESETS
    from aligncli.acoustic.mels import FRAME_RATE
    from aligncli.cli.running import tell
    from aligncli.corpus import read_corpus
    from aligncli.text import read_dictionary
    from aligncli.training.train import spelling_for, train
    from aligncli.training.workshop import Settings

    learning.check_target(out)
    entries = read_dictionary(dictionary) if dictionary else {}
    spelling = "letters" if letters else spelling_for(entries)
    shape = PRESETS[encoder] if speaker is None else replace(PRESETS[encoder], speaker=speaker)
    with learning.stages(quiet) as report:
        settings = Settings(seed, effort, device, jobs, report)
        inputs = read_corpus(corpus, text)
        trained = train(inputs, out, spelling, entries, shape, distance or "l2", settings)
    for example in trained.left_out:
        stretch = f"{example.start / FRAME_RATE:.1f} to {example.end / FRAME_RATE:.1f} s"
        tell(f"{example.id}: left out {stretch}, where the transcript does not seem to match")
    learning.finish(trained.failures, f"Wrote {out}, from {60 * trained.hours:,.1f} min", quiet)
