"""The files that cover a whole output folder, such as the report, rebuilt from its journals."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from filelock import FileLock

from aligncli.errors import SetupError
from aligncli.files import digest, digest_file, fingerprint, write_atomically
from aligncli.runs import fingerprints, journal
from aligncli.runs.own_files import is_among, kept_as_edited, not_ours
from aligncli.runs.saving import Saving


def check_summaries(saving: Saving) -> None:
    """Raises SetupError if rebuilding them would replace a file that is not this command's."""
    journals = list(saving.journal.parent.glob("*journal"))
    if any(path.suffix != saving.outputs.journal_suffix for path in journals):
        raise SetupError(f"{saving.root} is another command's output: choose another OUT")
    for name, opening in saving.outputs.summaries.items():
        path = saving.root / name
        if is_among(path, saving.read_files):
            raise SetupError(f"{path} is an input, so it is not replaced: choose another OUT")
        if path.is_file() and not saving.overwrite and not journals:
            with path.open("rb") as file:
                if opening is None or not opening.startswith(file.read(len(opening))):
                    raise SetupError(not_ours(path))


def rebuild_summaries(saving: Saving) -> list[str]:
    """Unless neither they nor any journal has changed since. Returns messages for the user."""
    outputs, folder = saving.outputs, saving.journal.parent
    record = folder / "summarised"

    def state(others: list[str]) -> bytes:
        paths = (saving.root / name for name in (*outputs.summaries, *outputs.editable))
        stamps = map(fingerprints.stamp, [saving.journal, *paths])
        options = saving.root.absolute(), saving.overwrite, saving.read_files
        return fingerprint(others, *stamps, options, fingerprints.of_code()).encode()

    with FileLock(folder / "summaries.lock"):
        journals = sorted(set(folder.glob(f"*{outputs.journal_suffix}")) - {saving.journal})
        others = list(map(fingerprints.stamp, journals))  # first, as other shards may go on
        if record.exists() and record.read_bytes() == state(others):
            return []
        lines = [place for _, place in journal.read(folder, outputs.journal_suffix).values()]
        kept = list(_write_editable(saving, outputs.summarise(saving.root, lines)))
        journal.compact(saving.journal, lines)
        write_atomically(record, state(others))
    return list(map(kept_as_edited, kept))


def _write_editable(saving: Saving, contents: Mapping[str, bytes]) -> Iterator[Path]:
    """Write each file, or yield it if the user has changed it and it is now out of date."""
    for name, content in contents.items():
        path = saving.root / name
        if is_among(path, saving.read_files):
            continue
        record, found = saving.journal.with_name(path.stem), digest_file(path)
        ours = record.read_text().split() if record.exists() else []
        if found and found not in ours and not (saving.overwrite and (ours or content)):
            if content and digest(content) not in (found, *ours[-1:]):
                yield path
        elif not content:
            path.unlink(missing_ok=True)
        elif found != digest(content):
            # Both versions are ours, whichever of them a crash leaves.
            write_atomically(record, f"{found} {digest(content)}".encode())
            write_atomically(path, content)
