"""Arguments and options that mean the same in every command that has them."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

_ALIGNING, _RUNNING = "Aligning", "Running"

Corpus = Annotated[
    str,
    Argument(
        metavar="CORPUS",
        help="A folder, a manifest, one audio file, or - for JSON lines on standard input.",
        show_default=False,
    ),
]
Text = Annotated[str | None, Option("--text", help="The transcript, if CORPUS is one audio file.")]
Model = Annotated[
    Path | None,
    Option(
        "--model",
        help="A file that `train` or `adapt` wrote.",
        show_default="the bundled English model",
        rich_help_panel=_ALIGNING,
    ),
]
Dictionary = Annotated[
    Path | None,
    Option(
        "--dictionary",
        help="Lines of `word phones`, which replace the built-in entries for those words.",
        rich_help_panel=_ALIGNING,
    ),
]
Distance = Annotated[
    Literal["l2", "cosine"] | None,
    Option(
        "--distance",
        help="How a frame is compared with a phone.",
        show_default="the model's own",
        rich_help_panel=_ALIGNING,
    ),
]
Variants = Annotated[
    Literal["dictionary", "first"],
    Option(
        "--variants",
        help="Let the audio pick among a word's pronunciations, or keep the first.",
        rich_help_panel=_ALIGNING,
    ),
]
PriorWeight = Annotated[
    float,
    Option(
        "--prior-weight",
        min=0,
        help="How strongly to expect an even speaking rate.",
        rich_help_panel=_ALIGNING,
    ),
]
Device = Annotated[
    Literal["auto", "cpu", "cuda"],
    Option("--device", help="auto takes a GPU if there is one.", rich_help_panel=_RUNNING),
]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs",
        "-j",
        min=1,
        help="How many cores to use.",
        show_default="all",
        rich_help_panel=_RUNNING,
    ),
]
Shard = Annotated[
    str | None,
    Option(
        "--shard",
        metavar="K/N",
        help="Do only the Kth of N parts of the corpus, counting from 1.",
        rich_help_panel=_RUNNING,
    ),
]
Quiet = Annotated[
    bool,
    Option("--quiet", "-q", help="Print no progress and no summary.", rich_help_panel=_RUNNING),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
