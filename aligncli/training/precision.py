"""Mixed precision for training, on processors where it is faster."""

from functools import cache

import torch
from llvmlite.binding import get_host_cpu_features


def mixed_precision(device: torch.device) -> torch.autocast:
    """Matrix products in bfloat16, which takes a third off a step. Emulated, it would add to it."""
    return torch.autocast("cpu", torch.bfloat16, enabled=device.type == "cpu" and _has_bfloat16())


@cache
def _has_bfloat16() -> bool:
    return bool(get_host_cpu_features().get("avx512bf16"))
