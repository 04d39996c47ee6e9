"""The feature cache: a corpus's mels, words and labels on disk, so that memory stays flat."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock, Timeout

from aligncli.acoustic.features import FRAME_RATE, SUBFRAMES
from aligncli.errors import SetupError
from aligncli.files import write_atomically
from aligncli.matching.words import WordModel

MAX_EXAMPLE = 30 * FRAME_RATE  # that fits in a batch; longer ones are cut into pieces


@dataclass(frozen=True)
class Example:
    id: str
    source: int  # the number of the file that holds its mels
    start: int  # frames
    end: int
    words: list[WordModel]

    @property
    def frames(self) -> int:
        return self.end - self.start


@dataclass(frozen=True)
class Labels:
    """An example's segments, as the encoder and the refiner should learn them."""

    word_indices: np.ndarray  # [segments] negative between words
    phones: np.ndarray
    edges: np.ndarray  # [segments + 1], in frames
    trusted: np.ndarray  # [segments] whether it is what it is labelled
    placed: np.ndarray  # [segments - 1] whether its end is a boundary to learn from


class FeatureCache:
    """Examples are numbered from 0. Each is written whole or not at all."""

    def __init__(self, folder: Path, bands: int) -> None:
        self.folder, self.bands = folder, bands
        self._frame_bytes = np.float16().nbytes * SUBFRAMES * bands

    def __contains__(self, number: int) -> bool:
        return self._path(number, "json").exists()

    def __getitem__(self, number: int) -> Example:
        fields = json.loads(self._path(number, "json").read_bytes())
        words = [WordModel(tuple(map(tuple, x)), *flags) for x, *flags in fields["words"]]
        return Example(**fields | {"words": words})

    def __setitem__(self, number: int, example: Example) -> None:
        write_atomically(self._path(number, "json"), json.dumps(vars(example)).encode())

    def write_mels(self, source: int, blocks: Iterable[torch.Tensor]) -> int:
        """Returns the frames written."""
        with self._path(source, "mels").open("wb") as file:
            return sum(file.write(b.half().numpy().data) for b in blocks) // self._frame_bytes

    def mels(self, example: Example) -> torch.Tensor:
        count, offset = example.frames * SUBFRAMES * self.bands, example.start * self._frame_bytes
        values = np.fromfile(self._path(example.source, "mels"), np.float16, count, offset=offset)
        return torch.from_numpy(values).float().view(-1, self.bands)

    def labels(self, number: int) -> Labels:
        columns = json.loads(self._path(number, "labels").read_bytes())
        return Labels(**{name: np.array(column) for name, column in columns.items()})

    def write_labels(self, number: int, labels: Labels) -> None:
        columns = {name: column.tolist() for name, column in asdict(labels).items()}
        write_atomically(self._path(number, "labels"), json.dumps(columns).encode())

    def _path(self, number: int, kind: str) -> Path:
        return self.folder / f"{number}.{kind}"


@contextmanager
def cache_folder(out: Path, job: str) -> Iterator[Path]:
    """A hidden folder beside the model `out`, which one run holds at a time.

    It stays if the work is interrupted, so that a run of the same `job` can resume.
    """
    root = out.with_name(f".{out.name}.training")
    folder, lock = root / job, FileLock(root / "lock", timeout=0)
    try:
        root.mkdir(parents=True, exist_ok=True)
        lock.acquire()
        for other in root.iterdir():
            if other.is_dir() and other != folder:
                shutil.rmtree(other)
        folder.mkdir(exist_ok=True)
    except Timeout:
        raise SetupError(f"another run is writing {out}: wait, or choose another name") from None
    except OSError as error:
        raise SetupError(f"cannot write beside {out}: {error.strerror}") from None
    try:
        yield folder
    except SetupError:
        shutil.rmtree(folder)
        raise
    else:
        shutil.rmtree(folder)
    finally:
        lock.release()
        if not folder.exists():
            with suppress(OSError):  # the next run may already be in it
                (root / "lock").unlink(missing_ok=True)
                root.rmdir()
