"""The options that choose and shape the files that `align` writes for each recording."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

from aligncli.cli.options import OUTPUT
from aligncli.outputs.names import LINE_LENGTH, Format

if TYPE_CHECKING:
    from aligncli.outputs.formats import Formats
    from aligncli.outputs.frames import Framing


@dataclass(frozen=True)
class FormatOptions:
    names: Annotated[
        list[Format] | None,
        Option(
            "--format",
            "-f",
            metavar="NAME",
            case_sensitive=False,
            help=f"What to write for each recording: {', '.join(Format)}. Repeatable.",
            show_default=Format.TEXTGRID.value,
            rich_help_panel=OUTPUT,
        ),
    ] = None
    silence_label: Annotated[
        str, Option(help="The label of a pause in a TextGrid.", rich_help_panel=OUTPUT)
    ] = ""
    own_tiers: Annotated[
        bool,
        Option(
            help="Copy the tiers of a TextGrid or ELAN transcript, after the aligned ones.",
            rich_help_panel=OUTPUT,
        ),
    ] = True
    line_length: Annotated[
        int,
        Option(
            min=10,
            max=200,
            help="The most characters in each of a new subtitle's two lines.",
            rich_help_panel=OUTPUT,
        ),
    ] = LINE_LENGTH
    word_times: Annotated[
        bool,
        Option("--word-times", help="Time each word within WebVTT cues.", rich_help_panel=OUTPUT),
    ] = False

    def formats(self, framing: "Framing") -> "Formats":
        from aligncli.outputs.formats import Formats

        names = tuple(sorted({name.value for name in self.names or [Format.TEXTGRID]}))
        return Formats(
            names, framing, self.silence_label, self.own_tiers, self.line_length, self.word_times
        )
