"""The formats that `align` can write. `--help` lists them, so this file imports nothing heavy."""

from enum import StrEnum


class Format(StrEnum):
    TEXTGRID = "textgrid"
    SHORT_TEXTGRID = "short-textgrid"
    EAF = "eaf"
    JSON = "json"
    DETAIL = "detail"
    CTM = "ctm"
    PHONE_CTM = "phone-ctm"
    SRT = "srt"
    VTT = "vtt"
    ASS = "ass"
    LRC = "lrc"
    NPY = "npy"


LINE_LENGTH = 42  # characters in a line of subtitles: the usual limit in Latin scripts
