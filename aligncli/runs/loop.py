"""Spreads a corpus over the cores, and hands back the results in input order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

from aligncli.corpus import Failure, Input, Recording
from aligncli.errors import InputError, SetupError
from aligncli.runs import workers
from aligncli.runs.batches import Batch, batched, with_lulls, with_threads

BATCH_SECONDS = 120
_GPU_BATCH_SECONDS, _GPU_THREADS = 900, 4  # more threads would only queue for the GIL
_WINDOW = 4  # batches under way for each core
_CRASHED = "the process that was working on it crashed, or ran out of memory"


@dataclass(frozen=True, slots=True)
class Done:
    """What became of one input. It has no value if nothing of it could be used."""

    id: str
    value: Any = None
    failures: tuple[Failure, ...] = ()
    statuses: tuple[str, ...] = ()  # of the utterances that did not fail
    seconds: float = 0  # of audio

    @classmethod
    def failed(cls, item: Input, cause: str = "") -> "Done":
        if isinstance(item, Failure):
            return cls(item.id, failures=(item,))
        return cls(item.id, failures=tuple(Failure(x.id, cause) for x in item.utterances))


Work = Callable[[list[Recording], int], list[Done]]  # also given the threads that it may use


def in_order(
    work: Work, inputs: Iterable[Input], cores: int, *, live: bool = False, gpu: bool = False
) -> Generator[Done, None, None]:
    """With `live`, inputs may be slow to come, and no result waits for a later one."""
    size, window = _GPU_BATCH_SECONDS if gpu else BATCH_SECONDS, _WINDOW * cores
    batches = batched(with_lulls(inputs) if live else inputs, size)
    batches = with_threads(batches, cores, window, long=2 * size)
    first = [] if live else list(islice(batches, cores))
    start = partial(_start, partial(_attempt, work), cores if live else len(first), gpu)
    pool = start()
    pending: deque[tuple[Batch, workers.Pending]] = deque()

    def recover(batch: Batch) -> Iterator[Done]:
        """After a crash, halve a batch until the input that causes it stands alone."""
        nonlocal pool
        try:
            yield from pool.submit(batch)()
        except BrokenExecutor:
            pool.close()
            pool = start()
            if len(batch.inputs) == 1:
                yield Done.failed(batch.inputs[0], _CRASHED)
            else:
                half = len(batch.inputs) // 2
                yield from recover(Batch(batch.inputs[:half]))
                yield from recover(Batch(batch.inputs[half:]))

    def collect(keep: int) -> Iterator[Done]:
        nonlocal pool
        while len(pending) > keep:
            try:
                yield from pending[0][1]()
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


def _start(
    function: workers.Function, count: int, gpu: bool
) -> workers.Here | workers.Threads | workers.Forks:
    if count <= 1:
        return workers.Here(function)
    if gpu or not workers.CAN_FORK:  # some threads decode and write while another computes
        return workers.Threads(function, min(count, _GPU_THREADS) if gpu else count)
    return workers.Forks(function, count)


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
        cause = str(error) if isinstance(error, InputError) else f"internal error: {error!r}"
        return [Done.failed(batch.inputs[0], cause)]
    return [next(done) if isinstance(x, Recording) else Done.failed(x) for x in batch.inputs]
