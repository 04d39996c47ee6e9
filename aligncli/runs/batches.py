"""Groups a stream of inputs into batches, without opening any audio."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import ceil
from queue import Empty, Queue
from threading import Thread
from typing import NamedTuple

from aligncli.corpus import Input, Recording, Utterance

_CHARACTERS_PER_SECOND, _BYTES_PER_SECOND = 15, 16_000
_OVERHEAD = 1.0  # seconds of audio that cost as much as opening a file
_LULL = 0.02  # seconds without input, after which what has come is done without waiting for more
_READ_AHEAD = 4096


class Batch(NamedTuple):
    """One with no inputs marks a lull: all that is owed should be handed over now."""

    inputs: list[Input]
    seconds: float = 0  # an estimate
    threads: int = 1


def estimated_seconds(utterance: Utterance) -> float:
    seconds = utterance.duration or len(utterance.text) / _CHARACTERS_PER_SECOND
    if not seconds:
        with suppress(OSError):
            seconds = utterance.audio_path.stat().st_size / _BYTES_PER_SECOND
    return _OVERHEAD + seconds


def batched(inputs: Iterable[Input | None], seconds: float) -> Iterator[Batch]:
    held: list[Input] = []
    total = 0.0
    for item in inputs:
        if item:
            held.append(item)
            utterances = item.utterances if isinstance(item, Recording) else ()
            total += sum(map(estimated_seconds, utterances)) or _OVERHEAD
        if held and (total >= seconds or not item):
            yield Batch(held, total)
            held, total = [], 0.0
        if not item:
            yield Batch([])
    if held:
        yield Batch(held, total)


def with_threads(batches: Iterable[Batch], cores: int, window: int, long: float) -> Iterator[Batch]:
    """Give a long batch its share of the cores, by its share of the next `window` batches.

    So a hundred chapters take a core each, and a lone one, or the last, takes them all.
    """
    ahead: deque[Batch] = deque()

    def release(keep: int) -> Iterator[Batch]:
        while len(ahead) > keep:
            batch = ahead.popleft()
            if batch.seconds > long:
                share = batch.seconds / (batch.seconds + sum(x.seconds for x in ahead))
                batch = batch._replace(threads=ceil(cores * share))
            yield batch

    for batch in batches:
        ahead.append(batch)
        yield from release(window if batch.inputs else 0)
    yield from release(0)


def with_lulls(inputs: Iterable[Input]) -> Iterator[Input | None]:
    """The inputs, with None wherever the next one keeps us waiting, as a pipe's may."""
    arrived: Queue[Input | Exception] = Queue(_READ_AHEAD)

    def read() -> None:
        try:
            for item in inputs:
                arrived.put(item)
            arrived.put(StopIteration())
        except Exception as error:
            arrived.put(error)

    Thread(target=read, daemon=True).start()
    while True:
        try:
            item = arrived.get(timeout=_LULL)
        except Empty:
            yield None
            item = arrived.get()
        if isinstance(item, StopIteration):
            return
        if isinstance(item, Exception):
            raise item
        yield item
