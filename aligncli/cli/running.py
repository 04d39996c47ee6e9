"""What every command that works through a corpus shares: progress, failures, summary, exit code.

Import it inside a command's function: it needs numpy.
"""

import gc
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict
from datetime import timedelta
from time import monotonic
from typing import TYPE_CHECKING, Any

import typer

from aligncli.cli.application import SOME_FAILED
from aligncli.cli.options import AlignerOptions, CorpusOptions, Device, RunOptions
from aligncli.cli.progress import progress, shows_progress
from aligncli.corpus import Input, Recording
from aligncli.outputs.aligned import AlignedRecording
from aligncli.outputs.plain import encode, one_line
from aligncli.runs.aligning import Aligning
from aligncli.runs.loop import Done, Work, in_order
from aligncli.runs.shards import Shard
from aligncli.threads import usable_cores

if TYPE_CHECKING:
    from aligncli.aligner import Aligner


def load_aligner(options: AlignerOptions, device: Device) -> "Aligner":
    gc.disable()  # all that loading makes is kept, so looking for garbage in it only takes time
    try:
        import torch
        from threadpoolctl import threadpool_limits

        from aligncli.aligner import Aligner

        # The run shares out the cores itself, and these libraries' threads cannot be forked.
        torch.set_num_threads(1)
        threadpool_limits(1, "blas")
        return Aligner.load(**asdict(options), device=device, threads=1)
    finally:
        gc.freeze()
        gc.enable()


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
        require_text: bool = True,
    ) -> None:
        self.shard = Shard.parse(shard) if shard else Shard()
        self.live, self.quiet = corpus.path is None, options.quiet
        self.cores = options.jobs or usable_cores()
        found = corpus.read(require_text)
        self.inputs: Iterable[Input] = (x for x in found if x.id in self.shard)
        self.counts: Counter[str] = Counter()
        self._seconds, self._started = 0.0, monotonic()

    def skip(self, is_done: Callable[[Recording], bool]) -> None:
        def remaining(inputs: Iterable[Input]) -> Iterator[Input]:
            for item in inputs:
                if isinstance(item, Recording) and is_done(item):
                    self.counts["already done"] += len(item.utterances)
                else:
                    yield item

        self.inputs = remaining(self.inputs)

    def align(
        self,
        aligner: "Aligner",
        finish: Callable[[AlignedRecording], Any],
        description: str = "Aligning",
        strict: bool = False,
    ) -> Iterator[Done]:
        """`finish` runs in a worker, and what it returns is the value of that recording's Done."""
        work = Aligning(aligner, finish, strict)
        return self._results(work, description, gpu=aligner.device.type != "cpu")

    def each(
        self,
        work: Callable[[Recording, int], tuple[Any, float]],
        description: str,
    ) -> Iterator[Done]:
        """Without an aligner: `work` is told its threads, and gives a value and audio seconds."""

        def one(recording: Recording, threads: int) -> Done:
            value, seconds = work(recording, threads)
            return Done(recording.id, value, (), ("ok",) * len(recording.utterances), seconds)

        return self._results(lambda batch, n: [one(x, n) for x in batch], description, gpu=False)

    def exit(self) -> None:
        if not self.quiet:
            names = ("ok", "doubtful", "failed", "already done")
            counts = ", ".join(f"{self.counts[x]:,} {x}" for x in names if self.counts[x])
            audio, taken = timedelta(seconds=round(self._seconds)), monotonic() - self._started
            tell(f"{counts or 'No utterances'} ({audio} of audio in {taken:.1f} s)")
        if self.counts["failed"]:
            raise typer.Exit(SOME_FAILED)

    def _results(self, work: Work, description: str, gpu: bool) -> Iterator[Done]:
        inputs, total = self.inputs, None
        if shows_progress(self.quiet) and not self.live:  # only the bar needs them all up front
            total = len(inputs := list(inputs))
        with (
            closing(in_order(work, inputs, self.cores, live=self.live, gpu=gpu)) as results,
            progress(description, total, self.quiet) as advance,
        ):
            for done in results:
                for failure in done.failures:
                    tell(f"{failure.id}: {failure.cause}")
                self.counts.update(done.statuses, failed=len(done.failures))
                self._seconds += done.seconds
                advance(audio_seconds=done.seconds)
                yield done
