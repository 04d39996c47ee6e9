"""Loops that numba compiles, which release the GIL so that threads can share them out."""

from collections.abc import Callable
from typing import Any

from numba import njit

REORDERED = {"reassoc", "contract", "arcp"}  # lets sums vectorise, and keeps infinities exact


def kernel(function: Callable[..., Any], fastmath: set[str] | bool = False) -> Callable[..., Any]:
    try:
        return njit(nogil=True, fastmath=fastmath, cache=True)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return njit(nogil=True, fastmath=fastmath)(function)


def summing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    return kernel(function, REORDERED)
