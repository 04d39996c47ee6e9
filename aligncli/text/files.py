"""Text files, however they were saved."""

from pathlib import Path


def read_text(path: str | Path) -> str:
    return Path(path).read_text("utf-8-sig")
