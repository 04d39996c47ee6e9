"""Remembers a model's fingerprint in an output folder, since importing torch takes seconds."""

from collections.abc import Mapping
from pathlib import Path

from aligncli.corpus.layouts.ids import STATE_FOLDER
from aligncli.files import digest_file, fingerprint, write_atomically
from aligncli.runs.fingerprints import of_code
from aligncli.runs.shards import Shard


class ModelRecord:
    def __init__(self, out: Path, shard: Shard, options: Mapping[str, object]) -> None:
        """`options` are those of `Aligner.load`. The record holds while they and their files do."""
        self._path = out / STATE_FOLDER / f"{shard.number}-of-{shard.count}.model"
        files = [x for x in options.values() if isinstance(x, Path)]
        files += sorted(Path(__file__).parents[1].glob("pretrained/*.safetensors"))
        self._key = ""
        if all(path.is_file() for path in files):  # a pipe can be read only once
            self._key = fingerprint(of_code(), options, *map(digest_file, files))

    def read(self) -> str | None:
        if not (self._key and self._path.is_file()):
            return None
        key, _, model = self._path.read_text("latin-1").partition(" ")
        return model if key == self._key else None

    def write(self, model: str) -> None:
        write_atomically(self._path, f"{self._key} {model}".encode())
