"""The files that `align` makes of one recording."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from io import BytesIO

import numpy as np

from aligncli.errors import SetupError
from aligncli.outputs.aligned import AlignedRecording
from aligncli.outputs.ctm import ctm
from aligncli.outputs.durations import durations_line
from aligncli.outputs.frames import Framing
from aligncli.outputs.plain import encode
from aligncli.outputs.subtitles import srt, vtt
from aligncli.outputs.tiers import mfa_json, textgrid


@dataclass(frozen=True, slots=True)
class Formats:
    names: tuple[str, ...] = ("textgrid",)
    framing: Framing = Framing()
    silence: str = ""

    def __post_init__(self) -> None:
        if {"textgrid", "short-textgrid"} <= set(self.names):
            raise SetupError("textgrid and short-textgrid would write the same file: choose one")

    def files(self, aligned: AlignedRecording) -> dict[str, bytes]:
        """Each file's content, by its path under the output folder."""
        grid = partial(textgrid, silence=self.silence)
        writers: dict[str, tuple[str, Callable[[AlignedRecording], str]]] = {
            "textgrid": (".TextGrid", grid),
            "short-textgrid": (".TextGrid", partial(grid, form="short_textgrid")),
            "json": (".json", mfa_json),
            "ctm": (".ctm", ctm),
            "phone-ctm": (".phones.ctm", partial(ctm, phones=True)),
            "srt": (".srt", srt),
            "vtt": (".vtt", vtt),
        }
        chosen = (writers[name] for name in self.names if name != "npy")
        files = {aligned.recording.id + suffix: encode(write(aligned)) for suffix, write in chosen}
        for utterance in aligned.utterances if "npy" in self.names else ():
            durations = durations_line(utterance, self.framing)["durations"]
            np.save(buffer := BytesIO(), np.array(durations, np.int64))
            files[f"{utterance.utterance.id}.npy"] = buffer.getvalue()
        return files
