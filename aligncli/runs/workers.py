"""Three places to run a function: in this thread, in other threads, or in other processes."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any

CAN_FORK = sys.platform == "linux"  # macOS's system libraries do not survive it
_MOST_SPAWNED = 61  # Windows can wait for no more processes

Function = Callable[[Any], Any]
Pending = Callable[[], Any]  # waits for the result


class Here:
    def __init__(self, function: Function) -> None:
        self.function = function

    def submit(self, argument: Any) -> Pending:
        return partial(self.function, argument)

    def close(self) -> None:
        pass


class Threads:
    def __init__(self, function: Function, count: int) -> None:
        self.function, self.pool = function, ThreadPoolExecutor(count)

    def submit(self, argument: Any) -> Pending:
        return self.pool.submit(self.function, argument).result

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)


class Processes:
    """Forked workers share the function and the model that it holds; spawned ones get a copy.

    They never outlive this process. If one dies, all that is pending raises BrokenExecutor.
    """

    def __init__(self, function: Function, count: int, fork: bool) -> None:
        context = multiprocessing.get_context("fork" if fork else "spawn")
        self.fork, self.lifeline = fork, context.Pipe(duplex=False)
        if fork:
            begin = partial(_begin_forked, function, *self.lifeline)
            gc.freeze()  # or each child's collector would touch, and so copy, every object
        else:  # multiprocessing's own pickler would put every tensor into shared memory
            begin = partial(_begin_spawned, pickle.dumps(function), self.lifeline[0])
        self.pool = ProcessPoolExecutor(count, context, begin)  # type: ignore[arg-type]
        # A child closes sys.stdin, and would wait for ever if a thread here were reading it.
        stdin, sys.stdin = sys.stdin, None
        try:
            self.started = [self._submit(int) for _ in range(1 if fork else count)][0]
        finally:
            sys.stdin = stdin

    def submit(self, argument: Any) -> Pending:
        return self._submit(_call, argument)

    def close(self) -> None:
        for end in self.lifeline:
            end.close()
        # A spawned pool's semaphores have names, and must be removed before this process ends.
        self.pool.shutdown(wait=not self.fork, cancel_futures=True)

    def _submit(self, *call: Any) -> Pending:
        try:
            return self.pool.submit(*call).result
        except BrokenExecutor as error:
            failed: Future[Any] = Future()
            failed.set_exception(error)
            return failed.result


def start(function: Function, count: int, fork: bool, spawn: bool) -> Here | Threads | Processes:
    if count <= 1:
        return Here(function)
    if fork:
        return Processes(function, count, fork=True)
    if spawn:
        processes = Processes(function, min(count, _MOST_SPAWNED), fork=False)
        try:
            processes.started()
            return processes
        except BrokenExecutor:  # as where the main module cannot be imported again
            processes.close()
    return Threads(function, count)


_function: Function


def _begin_forked(function: Function, lifeline: Connection, parents_end: Connection) -> None:
    parents_end.close()
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__  # not the progress bar's
    _begin(lambda: function, lifeline)


def _begin_spawned(pickled: bytes, lifeline: Connection) -> None:
    with loading():
        _begin(partial(pickle.loads, pickled), lifeline)
        one_thread_each()


def _begin(load: Callable[[], Function], lifeline: Connection) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    global _function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    Thread(target=end_with_parent, daemon=True).start()
    _function = load()
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # its threads do not survive a fork


@contextmanager
def loading() -> Iterator[None]:
    """All that importing torch and loading a model make is kept, so garbage is not looked for."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def one_thread_each() -> None:
    """A run shares out the cores itself, so the numerical libraries must start no threads."""
    from threadpoolctl import threadpool_limits

    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    threadpool_limits(1, "blas")


def _call(argument: Any) -> Any:
    return _function(argument)
