"""Transcripts with a tier for each speaker."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from praatio.textgrid import Textgrid


def read_textgrid(path: str | Path) -> "Textgrid":
    from praatio.textgrid import openTextgrid

    return openTextgrid(str(path), False, "silence", "rename")
