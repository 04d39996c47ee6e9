"""The output folder of `review`: a page, and a script for each passage."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from aligncli.alignment import AlignedWord
from aligncli.corpus import Failure, Recording
from aligncli.errors import InputError, SetupError
from aligncli.files import digest, fingerprint, write_atomically
from aligncli.outputs.aligned import AlignedRecording
from aligncli.outputs.review.page import SIGNATURE, Listing, page
from aligncli.outputs.review.passages import Passage, failed_passage, passages
from aligncli.outputs.review.script import Attention, script
from aligncli.runs.verdicts import Verdicts

_PASSAGES, _SUFFIX = "passages", ".passage.js"


@dataclass(frozen=True, slots=True)
class ReviewFolder:
    root: Path
    attention: Attention | None = None
    below: float | None = None  # keep only passages that have a word with a lower confidence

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

    def save(self, aligned: AlignedRecording) -> list[Listing]:
        return [
            self._write(passage, aligned.recording)
            for utterance in aligned.utterances
            if self._keeps(utterance.alignment.words)
            for passage in passages(aligned, utterance)
            if self._keeps(x.word for x in passage.words)
        ]

    def save_failures(
        self, failures: Iterable[Failure], recording: Recording | None
    ) -> Iterator[Listing]:
        """Each with its audio and text, where those can be read."""
        utterances = {x.id: x for x in recording.utterances} if recording else {}
        for failure in failures:
            listing = Listing(failure.id, failure.cause)
            if recording and (utterance := utterances.get(failure.id)):
                speaker = (utterance.speaker or "") if recording.speakers else ""
                with suppress(InputError):
                    passage = failed_passage(utterance, speaker)
                    listing = self._write(passage, recording, failure.cause)
            yield listing

    def finish(
        self,
        corpus: Path | None,
        listings: Collection[Listing],
        verdicts: Verdicts,
        language: str | None,
    ) -> None:
        """Write the page, and delete the passages that only an earlier one listed."""
        content = page(
            listings,
            title=corpus.resolve().name if corpus else "Standard input",
            corpus=fingerprint((corpus or self.root).resolve()),  # names the browser's storage
            language=language,
            attention=self.attention is not None,
            verdicts=verdicts.as_json(),
        )
        write_atomically(self.index, content)
        listed = {listing.file for listing in listings}
        for path in (self.root / _PASSAGES).glob(f"*{_SUFFIX}*"):
            if f"{_PASSAGES}/{path.name}" not in listed:
                path.unlink()

    def _keeps(self, words: Iterable[AlignedWord]) -> bool:
        scores = (word.confidence for word in words if word.confidence is not None)
        return self.below is None or min(scores, default=1) < self.below

    def _write(self, passage: Passage, recording: Recording, cause: str = "") -> Listing:
        """A script is named by its content, so an earlier page works until it is replaced."""
        content = script(passage, self.attention)
        file = f"{_PASSAGES}/{fingerprint(passage.utterance.id, digest(content))}{_SUFFIX}"
        write_atomically(self.root / file, content)
        return Listing.of(passage, recording.id, file, cause)
