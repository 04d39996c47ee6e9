"""Decides whether a run uses the GPU, and takes each worker's model there.

CUDA does not survive a fork, so the main process never starts it. Each worker starts its own, and
so keeps a core busy with what a GPU cannot do: decoding, text and files.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing
from functools import cache
from itertools import chain
from threading import Lock
from typing import TYPE_CHECKING

from aligncli.corpus import Input, Recording
from aligncli.errors import SetupError
from aligncli.runs import workers
from aligncli.runs.batches import estimated_seconds
from aligncli.runs.loop import Done, Work

if TYPE_CHECKING:
    from aligncli.aligner import Aligner

# A GPU spares a core about half of its work, which is a second for each hour of audio, and takes
# seconds to start. It gains nothing on a long utterance, whose pieces are searched one by one.
WORTHWHILE_SECONDS = 10 * 3600  # for each core
_LONG_SECONDS = 40
_WORKER_BYTES = 1.5e9  # of the GPU's memory: a CUDA context and a batch
_moving = Lock()


def has_cuda_build() -> bool:
    import torch

    return torch.backends.cuda.is_built()


def is_worthwhile(inputs: Iterable[Input], cores: int) -> tuple[bool, Iterator[Input]]:
    """Whether there is enough to do, and the same inputs, of which it reads what it must."""
    rest, seen, gain = iter(inputs), [], 0.0
    for item in rest:
        seen.append(item)
        for utterance in item.utterances if isinstance(item, Recording) else ():
            seconds = estimated_seconds(utterance)
            gain += seconds if seconds < _LONG_SECONDS else -seconds
        if abs(gain) >= WORTHWHILE_SECONDS * cores:
            break
    return gain >= WORTHWHILE_SECONDS * cores, chain(seen, rest)


def room_for_workers(device: str) -> int:
    """How many the GPU's memory holds. If it does not work: none, or for `cuda` a SetupError."""
    if not (workers.CAN_FORK and has_cuda_build()):
        return _room(device)
    with closing(workers.Processes(_room, 1, fork=True)) as child:
        try:
            return child.submit(device)()
        except BrokenExecutor:
            if device == "cuda":
                raise SetupError("the GPU cannot be used (starting it crashed)") from None
            return 0


def on_gpu(
    aligner: "Aligner", device: str, work: Work, recordings: list[Recording], threads: int
) -> list[Done]:
    """Do `work`, which uses `aligner`, once this process has moved that to the GPU."""
    with _moving:
        _move(aligner, device)
    return work(recordings, threads)


def _room(device: str) -> int:
    import torch

    from aligncli.acoustic.device import choose_device

    if choose_device(device).type == "cpu":
        return 0
    return max(1, int(torch.cuda.mem_get_info()[0] / _WORKER_BYTES))


@cache
def _move(aligner: "Aligner", device: str) -> None:
    from aligncli.acoustic.device import choose_device

    aligner.model.to(choose_device(device))
