"""Three places to run a function: here, in threads, or in forked copies of this process."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from threading import Thread
from typing import Any

CAN_FORK = sys.platform == "linux"  # macOS's system libraries do not survive it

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


class Forks:
    """They inherit the function, with the model that it holds, and never outlive this process.

    If one dies, all that is pending raises BrokenExecutor.
    """

    def __init__(self, function: Function, count: int) -> None:
        self.lifeline = list(os.pipe())
        context = multiprocessing.get_context("fork")
        self.pool = ProcessPoolExecutor(count, context, partial(_start, function, *self.lifeline))
        # A child closes sys.stdin, and would wait for ever if a thread here were reading it.
        stdin, sys.stdin = sys.stdin, None
        gc.freeze()  # or each child's collector would touch, and so copy, every object
        try:
            self.pool.submit(int)  # forks them all now
        finally:
            sys.stdin = stdin

    def submit(self, argument: Any) -> Pending:
        try:
            return self.pool.submit(_call, argument).result
        except BrokenExecutor as error:
            failed: Future[Any] = Future()
            failed.set_exception(error)
            return failed.result

    def close(self) -> None:
        self.pool.shutdown(wait=False, cancel_futures=True)
        while self.lifeline:
            os.close(self.lifeline.pop())


_inherited: Function


def _start(function: Function, lifeline: int, parents_end: int) -> None:
    import torch

    global _inherited
    _inherited = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__  # not the progress bar's
    torch.set_num_threads(1)  # its threads do not survive a fork
    os.close(parents_end)

    def end_with_parent() -> None:
        os.read(lifeline, 1)
        os._exit(0)

    Thread(target=end_with_parent, daemon=True).start()


def _call(argument: Any) -> Any:
    return _inherited(argument)
