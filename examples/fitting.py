"""The training loop of the vocoder's and the mel decoder's recipes."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import process_time

import torch
from torch import Tensor

from aligncli.training.optimiser import Optimiser
from aligncli.vocoder.network import Network


def fit(network: Network, loss: Callable[[], Tensor], steps: int, rate: float, out: Path) -> None:
    """The rate warms up, holds, then falls to zero. The network is saved every 100 steps."""
    learning = {name: p for name, p in network.named_parameters() if p.requires_grad}
    losses = []
    with ThreadPoolExecutor(1) as pool:
        optimiser = Optimiser(network, pool, momentum=0.92, rounds=5)
        for step in range(1, steps + 1):
            gradients = torch.autograd.grad(value := loss(), list(learning.values()))
            share = min(step / 50, 1, (steps + 1 - step) / (0.7 * steps))
            optimiser.step(dict(zip(learning, gradients, strict=True)), rate * share)
            losses.append(value.detach())
            if step % 100 == 0 or step == steps:
                mean, losses = torch.stack(losses).mean(), []
                print(f"step {step}: loss {mean:.3f}, {process_time():.0f} s of CPU", flush=True)
                network.save(out)
