"""Threads for work that releases the GIL, as torch's and numba's kernels do."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    """Under Slurm or taskset, these are not all that there are."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`. Unlike `Executor.map` it reads only a little ahead, so memory stays bounded."""
    if threads <= 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def grouped(
    items: Iterable[Item], size: Callable[[Item], float], least: float
) -> Iterator[list[Item]]:
    """In order, each group with at least so much in it, unless it is the last."""
    group, total = [], 0.0
    for item in items:
        group.append(item)
        if (total := total + size(item)) >= least:
            yield group
            group, total = [], 0.0
    if group:
        yield group


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """For when our own threads fill the cores, which suits small tensors better than torch's."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
