"""What every command that works through a corpus shares: progress, failures, summary, exit code.

Import it inside a command's function: it needs numpy.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict
from datetime import timedelta
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import typer

from aligncli.cli.application import SOME_FAILED
from aligncli.cli.options import AlignerOptions, CorpusOptions, GivenOptions, RunOptions
from aligncli.cli.progress import progress, shows_progress
from aligncli.corpus import Input, Recording
from aligncli.outputs.plain import encode, one_line
from aligncli.runs import gpu
from aligncli.runs.aligning import Finish, Pipeline
from aligncli.runs.loop import Done, Work, in_order
from aligncli.runs.model_record import ModelRecord
from aligncli.runs.shards import Shard
from aligncli.runs.sources import AlignmentSource, FromModel, FromModelIfNeeded, FromTextGrids
from aligncli.runs.verdicts import Verdicts, read_verdicts
from aligncli.runs.workers import loading, one_thread_each
from aligncli.threads import usable_cores

if TYPE_CHECKING:
    from aligncli.aligner import Aligner
    from aligncli.runs.command_outputs import Outputs
    from aligncli.runs.folder import OutputFolder


def load_aligner(options: AlignerOptions) -> "Aligner":
    """On the CPU, so that this process can still fork."""
    with loading():
        from aligncli.aligner import Aligner

        one_thread_each()
        return Aligner.load(**asdict(options), device="cpu", threads=1)


def emit(text: str) -> None:
    """To standard output, at once, and as UTF-8 whatever the locale."""
    if hasattr(sys.stdout, "buffer") and not sys.stdout.isatty():
        sys.stdout.buffer.write(encode(text))
    else:
        sys.stdout.write(encode(text).decode())
    sys.stdout.flush()


def tell(message: str) -> None:
    print(one_line(message), file=sys.stderr)


class Run:
    def __init__(
        self,
        corpus: CorpusOptions,
        options: RunOptions,
        shard: str | None = None,
        given: GivenOptions | None = None,
        require_text: bool = True,
    ) -> None:
        self.corpus, self.options, self.given = corpus, options, given or GivenOptions()
        self.shard = Shard.parse(shard) if shard else Shard()
        self.live, self.quiet = corpus.path is None, options.quiet
        self.cores = options.jobs or usable_cores()
        self.verdicts = read_verdicts(self.given.verdicts) if self.given.verdicts else Verdicts()
        self.counts: Counter[str] = Counter()
        self._unused_verdicts = bool(self.verdicts.ids)
        self._seconds, self._started = 0.0, monotonic()
        self._aligner: Aligner | None = None
        found = corpus.read(require_text and not self.given.alignments)
        found = self._retyped(found) if self.verdicts.ids else found
        self.inputs: Iterable[Input] = (x for x in found if x.id in self.shard)

    def pipeline(
        self,
        aligning: AlignerOptions,
        min_confidence: float | None = None,
        use_transcripts: bool = True,
    ) -> Pipeline:
        """Takes alignments from the TextGrids that were given, or else loads the model."""
        source: AlignmentSource
        if self.given.alignments:
            source = FromTextGrids(self.given.alignments, use_transcripts, aligning.language)
        else:
            source = FromModel(self._load(aligning))
        return Pipeline(source, self.verdicts, min_confidence)

    def align(
        self, pipeline: Pipeline, finish: Finish, description: str = "Aligning"
    ) -> Iterator[Done]:
        """`finish` gives each Done's value. It runs in a worker, so it must be picklable."""
        return self.results(partial(pipeline.work, finish), description)

    def save(
        self,
        out: Path,
        outputs: "Outputs",
        aligning: AlignerOptions,
        overwrite: bool,
        min_confidence: float | None = None,
    ) -> Counter[str]:
        """Bring an output folder up to date. Returns the sums of what `outputs` counted."""
        from aligncli.runs.folder import OutputFolder
        from aligncli.runs.saving import Saving

        corpus, record = self.corpus.path, ModelRecord(out, self.shard, asdict(aligning))
        if known := not (self.live or self.given.alignments) and record.read():
            source = FromModelIfNeeded(known, partial(self._load, aligning))
            pipeline = Pipeline(source, self.verdicts, min_confidence)
        else:
            pipeline = self.pipeline(aligning, min_confidence)
        named = corpus, aligning.model, aligning.dictionary, self.given.verdicts
        read_files = [path for path in named if path]
        saving = Saving(out, outputs, pipeline, corpus, self.shard, overwrite, read_files)
        folder, sums = OutputFolder(saving), Counter[str]()
        with folder.opened():
            if isinstance(pipeline.source, FromModel):
                record.write(pipeline.source.aligner.fingerprint)
            self.inputs = self._remaining(self.inputs, folder)
            if known and (first := next(self.inputs, None)):
                self.inputs = chain([first], self.inputs)
                self._aligner = source.aligner  # loaded now, so that forked workers share it
            for done in self.results(saving.work, "Aligning"):
                folder.note(done)
                sums.update(done.value)
        for message in folder.messages:
            tell(message)
        return sums

    def exit(self, report: Path | None = None) -> None:
        """`report` is the file that says why an utterance is doubtful."""
        if self._unused_verdicts:
            tell(f"No utterance of this corpus is among those of {self.given.verdicts}")
        if not self.quiet:
            names = ("ok", "doubtful", "failed", "already done")
            counts = ", ".join(f"{self.counts[x]:,} {x}" for x in names if self.counts[x])
            audio, taken = timedelta(seconds=round(self._seconds)), monotonic() - self._started
            see = f"; see {report}" if report and self.counts["doubtful"] else ""
            tell(f"{counts or 'No utterances'} ({audio} of audio in {taken:.1f} s){see}")
        if self.counts["failed"]:
            raise typer.Exit(SOME_FAILED)

    def results(self, work: Work, description: str) -> Iterator[Done]:
        inputs, total = self.inputs, None
        if shows_progress(self.quiet) and not self.live:  # only the bar needs them all up front
            total = len(inputs := list(inputs))
        on_gpu, inputs = self._wants_gpu(inputs)
        cores = min(self.cores, self._gpu_room) if on_gpu else self.cores
        if on_gpu and self._aligner:
            work = partial(gpu.on_gpu, self._aligner, self.options.device, work)
        with (
            closing(in_order(work, inputs, cores, live=self.live, gpu=on_gpu)) as results,
            progress(description, total, self.quiet) as advance,
        ):
            for done in results:
                for message in done.messages:
                    tell(message)
                for failure in done.failures:
                    tell(f"{failure.id}: {failure.cause}")
                self.counts.update(done.statuses, failed=len(done.failures))
                self._seconds += done.seconds
                advance(audio_seconds=done.seconds)
                yield done

    def _load(self, aligning: AlignerOptions) -> "Aligner":
        self._aligner = load_aligner(aligning)
        if self.options.device == "cuda":
            _ = self._gpu_room  # so that a GPU that does not work stops the run before it writes
        return self._aligner

    @cached_property
    def _gpu_room(self) -> int:
        return gpu.room_for_workers(self.options.device)

    def _wants_gpu(self, inputs: Iterable[Input]) -> tuple[bool, Iterable[Input]]:
        """`auto` takes it only where that is sure to be faster. Also returns the same inputs."""
        if not self._aligner or self.options.device == "cpu":
            return False, inputs
        if self.options.device == "cuda":
            return True, inputs
        if self.live or not gpu.has_cuda_build():
            return False, inputs
        is_worthwhile, inputs = gpu.is_worthwhile(inputs, self.cores)
        return is_worthwhile and self._gpu_room >= self.cores, inputs

    def _retyped(self, inputs: Iterable[Input]) -> Iterator[Input]:
        ids = self.verdicts.ids
        for item in inputs:
            if isinstance(item, Recording):
                self._unused_verdicts &= ids.isdisjoint(x.id for x in item.utterances)
                item = self.verdicts.retype(item)
            yield item

    def _remaining(self, inputs: Iterable[Input], folder: "OutputFolder") -> Iterator[Input]:
        for item in inputs:
            if not isinstance(item, Recording):
                yield item
            elif remaining := folder.remaining(item):
                yield remaining
            else:
                self.counts["already done"] += len(item.utterances)
