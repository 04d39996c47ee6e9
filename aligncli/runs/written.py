"""Tells our own files from the user's, where a corpus has been its own output folder."""

from functools import cache
from pathlib import Path

from aligncli.corpus.layouts.ids import STATE_FOLDER
from aligncli.runs import journal


class WrittenFiles:
    """An output folder's journal is read once, when a file in it is first asked about."""

    def __init__(self) -> None:
        self._names_in = cache(_names_in)

    def __contains__(self, path: Path) -> bool:
        path = path.absolute()
        return any(
            path.relative_to(folder).as_posix() in names
            for folder in path.parents
            if (names := self._names_in(folder))
        )


def _names_in(folder: Path) -> set[str]:
    try:
        entries = [entry for entry, _ in journal.read(folder / STATE_FOLDER).values()]
    except OSError:
        return set()
    return {name for entry in entries for name in (*entry.files, *entry.earlier)}
