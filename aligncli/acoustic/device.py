"""Chooses the device that a model runs on."""

import logging

import torch

from aligncli.acoustic.layers import Conv
from aligncli.errors import SetupError
from aligncli.search import mas


def choose_device(name: str) -> torch.device:
    """`auto` is a GPU if there is one and it works, and otherwise the CPU."""
    if name not in ("auto", "cpu", "cuda"):
        raise SetupError(f"the device must be auto, cpu or cuda, not {name!r}")
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise SetupError("torch finds no CUDA device")
    try:
        _try_out(torch.device("cuda"))
    except Exception as error:  # drivers, torch and numba each have their own kinds
        cause = f"the GPU cannot be used ({str(error).strip().partition(chr(10))[0]})"
        if name == "cuda":
            raise SetupError(cause) from None
        logging.getLogger("aligncli").warning("aligncli: %s, so the CPU does the work", cause)
        return torch.device("cpu")
    return torch.device("cuda")


@torch.no_grad()
def _try_out(device: torch.device) -> None:
    """torch reports a GPU even if it has no kernels for it, or numba cannot compile any."""
    with torch.random.fork_rng([]):
        convolution = Conv(2, 2).to(device)
    mas(convolution(torch.ones(4, 2, device=device))[None], [4], [2]).cpu()
