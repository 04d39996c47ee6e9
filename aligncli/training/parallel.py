"""Spreads training's Python work over processes, as threads would queue for the GIL."""

import pickle
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from functools import partial
from typing import TypeVar

from aligncli.runs import workers

Item = TypeVar("Item")
Result = TypeVar("Result")

WORTH_FORKING = 400  # items: each process has to prepare its convolutions and load its kernels
AHEAD = 4  # items under way for each worker


@contextmanager
def submitted(
    function: Callable[[Item], Result], items: Sequence[Item], count: int
) -> Iterator[Iterator[Callable[[], Result]]]:
    """For each item, a call that gives its result. With one worker, that call does the work.

    `function` must not touch a GPU, or change what its caller can see.
    """
    fork = count > 1 and workers.CAN_FORK and len(items) >= WORTH_FORKING
    # multiprocessing's own pickler would put tensors in /dev/shm, which containers keep small.
    work = (lambda item: pickle.dumps(function(item))) if fork else function

    def calls() -> Iterator[Callable[[], Result]]:
        waiting: deque[workers.Pending] = deque()
        for item in items:
            pending = pool.submit(item)
            waiting.append(partial(_unpickled, pending) if fork else pending)
            if len(waiting) > AHEAD * count:
                yield waiting.popleft()
        yield from waiting

    with closing(workers.start(work, count, fork, spawn=False)) as pool:
        yield calls()


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], count: int
) -> Iterator[Result]:
    with submitted(function, items, count) as calls:
        yield from (call() for call in calls)


def _unpickled(pending: workers.Pending) -> object:
    try:
        return pickle.loads(pending())
    except BrokenExecutor:
        raise OSError("a worker crashed, or ran out of memory: try fewer --jobs") from None
