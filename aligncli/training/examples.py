"""A corpus as training reads it: mels and numbered phones, on disk so that memory stays flat."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch

from aligncli.acoustic.mels import BANDS, FRAME_RATE, STEPS_PER_FRAME
from aligncli.files import write_atomically
from aligncli.matching.graph import Variants

LONGEST_EXAMPLE = 30 * FRAME_RATE  # that a lesson takes; longer ones are cut into pieces


@dataclass(frozen=True)
class Example:
    id: str
    source: int  # the number of the file that holds its mels
    start: int  # frames
    end: int
    words: list[Variants]

    @property
    def frames(self) -> int:
        return self.end - self.start


@dataclass(frozen=True)
class Labels:
    """An example's segments, as the encoder and the refiner should learn them."""

    words: np.ndarray  # [segments] the word that each belongs to; negative for none
    phones: np.ndarray
    edges: np.ndarray  # [segments + 1], in frames
    trusted: np.ndarray  # [segments] whether it is what it is labelled
    placed: np.ndarray  # [segments - 1] whether its end is a boundary to learn from


class Examples:
    """Numbered from 0. Each is written whole or not at all."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def __contains__(self, number: int) -> bool:
        return self._path(number, "json").exists()

    def __getitem__(self, number: int) -> Example:
        fields = json.loads(self._path(number, "json").read_bytes())
        return Example(**fields | {"words": [tuple(map(tuple, w)) for w in fields["words"]]})

    def __setitem__(self, number: int, example: Example) -> None:
        write_atomically(self._path(number, "json"), json.dumps(vars(example)).encode())

    def write_mels(self, source: int, blocks: Iterator[torch.Tensor]) -> int:
        """Returns the frames written."""
        with self._path(source, "mels").open("wb") as file:
            return sum(file.write(b.half().cpu().numpy().data) for b in blocks) // _FRAME_BYTES

    def mels(self, example: Example) -> torch.Tensor:
        count, offset = example.frames * STEPS_PER_FRAME * BANDS, example.start * _FRAME_BYTES
        values = np.fromfile(self._path(example.source, "mels"), np.float16, count, offset=offset)
        return torch.from_numpy(values).float().view(-1, BANDS)

    def labels(self, number: int) -> Labels:
        columns = json.loads(self._path(number, "labels").read_bytes())
        return Labels(**{name: np.array(column) for name, column in columns.items()})

    def label(self, number: int, labels: Labels) -> None:
        columns = {name: column.tolist() for name, column in asdict(labels).items()}
        write_atomically(self._path(number, "labels"), json.dumps(columns).encode())

    def _path(self, number: int, kind: str) -> Path:
        return self.folder / f"{number}.{kind}"


_FRAME_BYTES = 2 * STEPS_PER_FRAME * BANDS
