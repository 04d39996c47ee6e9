"""Spreads a corpus over the cores, and hands back the results in input order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from aligncli.corpus import Failure, Input, Recording
from aligncli.errors import InputError, SetupError
from aligncli.runs import workers
from aligncli.runs.batches import Batch, batched, with_lulls, with_threads

BATCH_SECONDS = 120
_GPU_BATCH_SECONDS = 450  # more audio for each wait for a GPU that the workers take turns on
# A spawned worker takes some seconds to import torch. With less audio than this, threads would
# have finished before the workers made up for that.
_SPAWN_SECONDS = 4 * 3600
_WINDOW = 4  # batches under way for each core
_CRASHED = "the process that was working on it crashed, or ran out of memory"


class RunFailure(Failure):
    """A failure that is not the input's fault, but the machine's, an option's or a bug's."""


def failure(id: str, error: InputError) -> Failure:
    cause: BaseException | None = error
    while cause and not isinstance(cause, OSError | MemoryError):
        cause = cause.__context__
    return (RunFailure if cause else Failure)(id, str(error))


@dataclass(frozen=True, slots=True)
class Done:
    """What became of one input. It has no value if nothing of it could be used."""

    id: str
    value: Any = None
    failures: tuple[Failure, ...] = ()
    statuses: tuple[str, ...] = ()  # of the utterances that did not fail
    seconds: float = 0  # of audio
    messages: tuple[str, ...] = ()  # for standard error
    recording: Recording | None = None  # the input, unless that was a Failure

    @classmethod
    def failed(cls, item: Input, cause: str = "") -> "Done":
        if isinstance(item, Failure):
            return cls(item.id, failures=(item,))
        return cls(item.id, failures=tuple(RunFailure(x.id, cause) for x in item.utterances))


Work = Callable[[list[Recording], int], list[Done]]  # also given the threads that it may use


def in_order(
    work: Work, inputs: Iterable[Input], cores: int, *, live: bool = False, gpu: bool = False
) -> Generator[Done, None, None]:
    """With `live`, inputs may be slow to come, and no result waits for a later one."""
    size, window = _GPU_BATCH_SECONDS if gpu else BATCH_SECONDS, _WINDOW * cores
    batches = batched(with_lulls(inputs) if live else inputs, size)
    batches = with_threads(batches, cores, window, long=2 * size)
    first = [] if live else _look_ahead(batches, cores, 0 if workers.CAN_FORK else _SPAWN_SECONDS)
    count = cores if live else min(cores, len(first))
    spawns = sum(batch.seconds for batch in first) >= _SPAWN_SECONDS
    start = partial(workers.start, partial(_attempt, work), count, workers.CAN_FORK, spawns)
    pool = start()
    pending: deque[tuple[Batch, workers.Pending]] = deque()

    def recover(batch: Batch) -> Iterator[Done]:
        """After a crash, halve a batch until the input that causes it stands alone."""
        nonlocal pool
        try:
            yield from _with_inputs(batch, pool.submit(batch)())
        except BrokenExecutor:
            pool.close()
            pool = start()
            if len(batch.inputs) == 1:
                yield from _with_inputs(batch, [Done.failed(batch.inputs[0], _CRASHED)])
            else:
                half = len(batch.inputs) // 2
                yield from recover(Batch(batch.inputs[:half]))
                yield from recover(Batch(batch.inputs[half:]))

    def collect(keep: int) -> Iterator[Done]:
        nonlocal pool
        while len(pending) > keep:
            try:
                yield from _with_inputs(pending[0][0], pending[0][1]())
                pending.popleft()
            except BrokenExecutor:
                pool.close()
                pool = start()
                while pending:
                    yield from recover(pending.popleft()[0])

    try:
        for batch in chain(first, batches):
            if batch.inputs:
                pending.append((batch, pool.submit(batch)))
            yield from collect(window if batch.inputs else 0)
        yield from collect(0)
    finally:
        pool.close()


def _look_ahead(batches: Iterator[Batch], count: int, seconds: float) -> list[Batch]:
    """The first batches: at least so many, with at least so much audio, if the corpus has that."""
    first = []
    for batch in batches:
        first.append(batch)
        if (seconds := seconds - batch.seconds) <= 0 and len(first) >= count:
            break
    return first


def _with_inputs(batch: Batch, results: list[Done]) -> Iterator[Done]:
    """Added in this process, to spare the workers sending the recordings back."""
    for item, done in zip(batch.inputs, results, strict=True):
        yield replace(done, recording=item) if isinstance(item, Recording) else done


def _attempt(work: Work, batch: Batch) -> list[Done]:
    """Whatever one recording raises costs only that recording, unless it is the machine's fault."""
    recordings = [item for item in batch.inputs if isinstance(item, Recording)]
    try:
        done = iter(work(recordings, batch.threads) if recordings else ())
    except (OSError, SetupError):
        raise
    except Exception as error:
        if len(batch.inputs) > 1:
            return [x for item in batch.inputs for x in _attempt(work, Batch([item]))]
        return [Done.failed(batch.inputs[0], _cause(error))]
    return [next(done) if isinstance(x, Recording) else Done.failed(x) for x in batch.inputs]


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "there was not enough memory: try fewer --jobs"
    return str(error) if isinstance(error, InputError) else f"internal error: {error!r}"
