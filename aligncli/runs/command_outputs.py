"""What a command must provide to have an output folder that resumes and shards."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from aligncli.corpus import Failure
from aligncli.outputs.aligned import AlignedRecording
from aligncli.runs.journal import Place


class Rendered(NamedTuple):
    files: Iterable[tuple[str, bytes]]  # by path under the folder; made one at a time if large
    values: list[object]  # for the journal, which gives them back to `summarise`
    counts: Mapping[str, float] = {}  # added up over the run


class Outputs(Protocol):
    """What a command puts into its folder. Its repr must show every setting that shapes that."""

    @property
    def journal_suffix(self) -> str: ...

    @property
    def summaries(self) -> Mapping[str, bytes | None]:
        """The files that every run rebuilds, and how ours begin, where that tells them apart."""

    @property
    def editable(self) -> Collection[str]:
        """Summaries that are left alone once the user has changed them."""

    @property
    def makes_clips(self) -> bool:
        """Whether a file's name may stand for other speech each time that a recording is redone.

        Earlier files are then deleted, and an edited one cannot stay in the place of a new one.
        """

    @property
    def names_audio(self) -> bool:
        """Whether a recording's own files hold the audio's path."""

    @property
    def pause_label(self) -> str:
        """Of pauses in its TextGrids."""

    def render(self, aligned: AlignedRecording) -> Rendered: ...

    def failed(self, failures: Iterable[Failure]) -> list[object]:
        """The journal's values for a recording of which nothing could be used."""

    def summarise(self, root: Path, lines: Iterable[Place]) -> Mapping[str, bytes]:
        """Write `summaries`, and return the content of each of `editable`."""
