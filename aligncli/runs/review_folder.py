"""The output folder of `review`."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from aligncli.corpus import Failure
from aligncli.errors import SetupError
from aligncli.files import digest, fingerprint, write_atomically
from aligncli.outputs.aligned import AlignedRecording
from aligncli.outputs.review.page import SIGNATURE, Row, page, script
from aligncli.outputs.review.passages import Attention, passages

_PASSAGES, _SUFFIX = "passages", ".passage.js"


@dataclass(frozen=True, slots=True)
class ReviewFolder:
    root: Path
    attention: Attention | None = None
    below: float | None = None

    @property
    def index(self) -> Path:
        return self.root / "index.html"

    def prepare(self) -> None:
        try:
            if self.index.exists() and SIGNATURE.encode() not in self.index.read_bytes():
                raise SetupError(f"{self.index} is not one that aligncli wrote: choose another OUT")
            (self.root / _PASSAGES).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"cannot write to {self.root}: {error.strerror}") from None

    def save(self, aligned: AlignedRecording) -> list[Row]:
        """Scripts are named by their content, so an earlier page works until it is replaced."""
        rows = []
        for utterance in aligned.utterances:
            if self.below is not None and utterance.alignment.confidence >= self.below:
                continue
            for passage in passages(utterance):
                if self.below is None or any(x.confidence < self.below for x in passage.words):
                    content = script(passage, self.attention)
                    name = fingerprint(utterance.utterance.id, digest(content))
                    file = f"{_PASSAGES}/{name}{_SUFFIX}"
                    write_atomically(self.root / file, content)
                    rows.append(Row.of(passage, file))
        return rows

    def finish(self, title: str, rows: Collection[Row], failures: Collection[Failure]) -> None:
        write_atomically(self.index, page(title, rows, failures))
        listed = {row.file for row in rows}
        for path in (self.root / _PASSAGES).glob(f"*{_SUFFIX}*"):
            if f"{_PASSAGES}/{path.name}" not in listed:
                path.unlink()
