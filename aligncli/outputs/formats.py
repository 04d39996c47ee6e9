"""The files that `align` makes of one recording."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import assert_never

import numpy as np

from aligncli.errors import SetupError
from aligncli.outputs import subtitles
from aligncli.outputs.aligned import AlignedRecording
from aligncli.outputs.ctm import ctm
from aligncli.outputs.detail import detail
from aligncli.outputs.durations import durations_line
from aligncli.outputs.elan import eaf
from aligncli.outputs.frames import Framing
from aligncli.outputs.names import LINE_LENGTH, Format
from aligncli.outputs.plain import encode
from aligncli.outputs.tiers import mfa_json, textgrid


@dataclass(frozen=True, slots=True)
class Formats:
    names: tuple[str, ...] = (Format.TEXTGRID,)
    framing: Framing = Framing()
    silence: str = ""  # a pause's label in a TextGrid
    own_tiers: bool = True  # whether a transcript's tiers are copied
    line_length: int = LINE_LENGTH
    word_times: bool = False

    def __post_init__(self) -> None:
        if {Format.TEXTGRID, Format.SHORT_TEXTGRID} <= set(self.names):
            raise SetupError("textgrid and short-textgrid would write the same file: choose one")
        if self.word_times and {Format.VTT, Format.ASS, Format.LRC}.isdisjoint(self.names):
            raise SetupError("--word-times needs a format that can hold them: add -f vtt")

    @property
    def names_audio(self) -> bool:
        """Whether a file holds the audio's path, and so is outdated when the corpus moves."""
        return Format.EAF in self.names

    def files(self, aligned: AlignedRecording) -> dict[str, bytes]:
        """Each file's content, by its path under the output folder."""
        return dict(file for name in self.names for file in self._files(Format(name), aligned))

    def _files(self, format: Format, aligned: AlignedRecording) -> Iterator[tuple[str, bytes]]:
        match format:
            case Format.TEXTGRID | Format.SHORT_TEXTGRID:
                short = format == Format.SHORT_TEXTGRID
                suffix, text = "TextGrid", textgrid(aligned, short, self.silence, self.own_tiers)
            case Format.EAF:
                suffix, text = "eaf", eaf(aligned, self.own_tiers)
            case Format.JSON:
                suffix, text = "json", mfa_json(aligned)
            case Format.DETAIL:
                suffix, text = "detail.json", detail(aligned)
            case Format.CTM:
                suffix, text = "ctm", ctm(aligned)
            case Format.PHONE_CTM:
                suffix, text = "phones.ctm", ctm(aligned, phones=True)
            case Format.SRT:
                suffix, text = "srt", subtitles.srt(aligned, self.line_length)
            case Format.VTT:
                suffix, text = "vtt", subtitles.vtt(aligned, self.line_length, self.word_times)
            case Format.ASS:
                suffix, text = "ass", subtitles.ass(aligned, self.line_length, self.word_times)
            case Format.LRC:
                suffix, text = "lrc", subtitles.lrc(aligned, self.line_length)
            case Format.NPY:
                for utterance in aligned.utterances:
                    durations = durations_line(utterance, self.framing)["durations"]
                    np.save(buffer := BytesIO(), np.array(durations, np.int64))
                    yield f"{utterance.utterance.id}.npy", buffer.getvalue()
                return
            case _:
                assert_never(format)
        yield f"{aligned.recording.id}.{suffix}", encode(text)
