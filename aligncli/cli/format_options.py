"""The options that choose and shape the files that `align` writes for each recording."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Option

from aligncli.cli.options import OUTPUT

if TYPE_CHECKING:
    from aligncli.outputs.formats import Formats
    from aligncli.outputs.frames import Framing


class Format(StrEnum):
    TEXTGRID = "textgrid"
    SHORT_TEXTGRID = "short-textgrid"
    JSON = "json"
    CTM = "ctm"
    PHONE_CTM = "phone-ctm"
    SRT = "srt"
    VTT = "vtt"
    NPY = "npy"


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

    def formats(self, framing: "Framing") -> "Formats":
        from aligncli.outputs.formats import Formats

        names = tuple(sorted({name.value for name in self.names or [Format.TEXTGRID]}))
        return Formats(names, framing, self.silence_label)
