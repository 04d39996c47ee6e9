"""Arguments and options that mean the same in every command that has them.

A command takes a whole group by naming its dataclass as a parameter's type: see `Application`.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from aligncli.corpus import Input
    from aligncli.outputs.frames import Framing

ALIGNING, OUTPUT, RUNNING = "Aligning", "Output", "Running"  # the panels of --help

Model = Annotated[
    Path | None,
    Option(
        "--model",
        help="A file that `train` or `adapt` wrote.",
        show_default="the bundled model",
        rich_help_panel=ALIGNING,
    ),
]
Dictionary = Annotated[
    Path | None,
    Option(
        "--dictionary",
        help="Lines of `word phones`, which replace the built-in entries for those words.",
        rich_help_panel=ALIGNING,
    ),
]
Language = Annotated[
    str | None,
    Option(
        "--language",
        "-l",
        metavar="CODE",
        help="Of transcripts that name none: see `aligncli languages`.",
        show_default="English, or the model's own",
        rich_help_panel=ALIGNING,
    ),
]
Distance = Annotated[
    Literal["l2", "cosine"] | None,
    Option(
        "--distance",
        help="How a frame is compared with a phone.",
        show_default="the model's own",
        rich_help_panel=ALIGNING,
    ),
]
Device = Annotated[
    Literal["auto", "cpu", "cuda"],
    Option(
        "--device",
        help="auto takes a GPU only for a run that is long enough to repay starting it.",
        rich_help_panel=RUNNING,
    ),
]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs",
        "-j",
        min=1,
        help="How many cores to use.",
        show_default="all",
        rich_help_panel=RUNNING,
    ),
]
Quiet = Annotated[
    bool,
    Option("--quiet", "-q", help="Print no progress and no summary.", rich_help_panel=RUNNING),
]
Shard = Annotated[
    str | None,
    Option(
        "--shard",
        metavar="K/N",
        help="Do only the Kth of N parts of the corpus, counting from 1.",
        rich_help_panel=RUNNING,
    ),
]
VerdictsFile = Annotated[
    Path | None,
    Option(
        "--verdicts",
        metavar="FILE",
        help="Apply the file that the review page exported.",
        rich_help_panel=ALIGNING,
    ),
]
Overwrite = Annotated[
    bool,
    Option(
        "--overwrite",
        help="Replace files in OUT that were corrected, or that are not this corpus's results.",
        rich_help_panel=OUTPUT,
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Corpus = Annotated[
    str,
    Argument(
        metavar="CORPUS",
        help="A folder, a manifest, one audio file, or - for JSON lines on standard input.",
        show_default=False,
    ),
]
Text = Annotated[str | None, Option("--text", help="The transcript, if CORPUS is one audio file.")]


@dataclass(frozen=True)
class CorpusOptions:
    """The arguments of `read_corpus`, by name."""

    corpus: Corpus
    text: Text = None
    transcript: Annotated[
        Path | None,
        Option(help="A file with the transcript or subtitles, if CORPUS is one audio file."),
    ] = None
    speaker_labels: Annotated[
        bool, Option(help="Take names such as `ANN:` at the start of lines for speakers.")
    ] = True

    def read(self, require_text: bool = True) -> Iterator["Input"]:
        from aligncli.corpus import read_corpus
        from aligncli.runs.written import WrittenFiles

        is_output = WrittenFiles().__contains__
        return read_corpus(**asdict(self), require_text=require_text, is_output=is_output)

    @property
    def path(self) -> Path | None:
        """None for standard input."""
        return None if self.corpus == "-" else Path(self.corpus)


@dataclass(frozen=True)
class AlignerOptions:
    """The arguments of `Aligner.load`, by name."""

    language: Language = None
    model: Model = None
    dictionary: Dictionary = None
    phones: Annotated[
        Literal["arpabet", "ipa"],
        Option(help="How English phones are written. Others are in IPA.", rich_help_panel=ALIGNING),
    ] = "arpabet"
    exact: Annotated[
        bool,
        Option(
            "--exact",
            help="Take the transcript on trust: time every word, and reject no file.",
            rich_help_panel=ALIGNING,
        ),
    ] = False
    distance: Distance = None
    variants: Annotated[
        Literal["dictionary", "first"],
        Option(
            help="Let the audio pick among a word's pronunciations, or keep the first.",
            rich_help_panel=ALIGNING,
        ),
    ] = "dictionary"
    prior_weight: Annotated[
        float,
        Option(
            min=0, help="How strongly to expect an even speaking rate.", rich_help_panel=ALIGNING
        ),
    ] = 0.0


@dataclass(frozen=True)
class GivenOptions:
    """What the user already knows about a corpus, beyond its transcripts."""

    alignments: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Read DIR/<id>.TextGrid, ours or MFA's, instead of aligning.",
            rich_help_panel=ALIGNING,
        ),
    ] = None
    verdicts: VerdictsFile = None


@dataclass(frozen=True)
class FrameOptions:
    """The spectrogram whose frames the durations count."""

    hop_length: Annotated[
        int,
        Option(
            min=1, max=10**6, help="Samples in each frame of a duration.", rich_help_panel=OUTPUT
        ),
    ] = 256
    no_center: Annotated[
        bool, Option("--no-center", help="Count frames as HiFi-GAN does.", rich_help_panel=OUTPUT)
    ] = False
    drop_last_frame: Annotated[
        bool,
        Option(
            "--drop-last-frame", help="Count one frame fewer, as NeMo does.", rich_help_panel=OUTPUT
        ),
    ] = False

    def framing(self, sample_rate: int = 22050) -> "Framing":
        from aligncli.outputs.frames import Framing

        return Framing(sample_rate, self.hop_length, not self.no_center, self.drop_last_frame)


@dataclass(frozen=True)
class RunOptions:
    device: Device = "auto"
    jobs: Jobs = None
    quiet: Quiet = False
