"""Tells the files that we wrote from those that the user has edited or put there."""

import errno
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from aligncli.errors import InputError
from aligncli.files import atomic, digest, digest_file
from aligncli.runs.fingerprints import stamp
from aligncli.runs.journal import Entry

TEXTGRID = ".TextGrid"
_BAD_NAME = (errno.ENAMETOOLONG, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.EINVAL)


@dataclass(frozen=True, slots=True)
class OwnFiles:
    """Compares an output folder's files with the digests in a journal's entries."""

    root: Path
    overwrite: bool = False
    are_clips: bool = False  # see `Outputs.makes_clips`

    def is_intact(self, entry: Entry) -> bool:
        """Whether the entry's files are as a new run would leave them."""
        touched = [x for x in entry.files if stamp(f"{self.root}/{x}") != entry.stamps.get(x)]
        for name in touched:
            found = digest_file(self.root / name)
            if found != entry.files[name] and (
                self.overwrite or found in (None, entry.earlier.get(name))
            ):
                return False
        if not touched and entry.id + TEXTGRID in entry.files:
            return True
        return self.edit_digest(entry) == entry.edit

    def unedited(self, entry: Entry) -> dict[str, str]:
        """The digests of the entry's files that are on disk just as we wrote them."""
        found = {name: digest_file(self.root / name) for name in entry.earlier | entry.files}
        return {name: x for name, x in found.items() if x and x in _our_digests(entry, name)}

    def edit_digest(self, entry: Entry) -> str:
        """Empty unless the recording's TextGrid has been edited, and is to be kept."""
        name = entry.id + TEXTGRID
        if self.overwrite or not any(ours := _our_digests(entry, name)):
            return ""
        found = digest_file(self.root / name)
        return found if found and found not in ours else ""

    def stage(
        self,
        contents: Iterable[tuple[str, bytes]],
        earlier: Mapping[str, str],
        inputs: Collection[Path | None],
        renames: ExitStack,
    ) -> tuple[dict[str, str], dict[str, str]]:
        """Write files under hidden names, to take their places when `renames` ends.

        Returns every file's digest, and the stamps of all but those that are kept as edited.
        """
        digests, stamps = {}, {}
        for name, content in contents:
            path, digests[name] = self.root / name, digest(content)
            if (found := digest_file(path)) and is_among(path, inputs):
                raise InputError(f"{path} is an input, so it is not replaced: choose another OUT")
            if found == digests[name]:
                stamps[name] = stamp(path)
            elif found in (None, earlier.get(name)) or self.overwrite:
                stamps[name] = _write(renames.enter_context(atomic(path)), content)
            elif name not in earlier:
                raise InputError(not_ours(path))
            elif self.are_clips and earlier[name] != digests[name]:
                raise InputError(
                    f"{path} has been edited, and a different clip now needs its name: "
                    "move it, or pass --overwrite"
                )
        return digests, stamps


def not_ours(path: Path) -> str:
    return f"{path} is not one that aligncli wrote: move it, or pass --overwrite"


def kept_as_edited(path: Path) -> str:
    return f"{path} has been edited, so it is kept; --overwrite replaces it"


def is_among(path: Path, others: Iterable[Path | None]) -> bool:
    return path.exists() and any(x and x.exists() and path.samefile(x) for x in others)


@contextmanager
def naming_bad_paths() -> Iterator[None]:
    """A name that cannot be written fails its recording. Any other error stops the run."""
    try:
        yield
    except OSError as error:
        if error.errno not in _BAD_NAME:
            raise
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from None


def _our_digests(entry: Entry, name: str) -> tuple[str | None, str | None]:
    return entry.files.get(name), entry.earlier.get(name)


def _write(path: Path, content: bytes) -> str:
    """Returns the file's stamp."""
    path.write_bytes(content)
    # A file system's own clock ticks so slowly that a prompt edit could leave the same stamp.
    with suppress(OSError):
        os.utime(path, ns=(time.time_ns(),) * 2)
    return stamp(path)
