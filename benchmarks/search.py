"""`mas` beside its peers, on batches of 16 with every item at full size.

    python benchmarks/search.py [--device cuda]

Targets: 50 times the monotonic-alignment-search package on a CPU, and twice the Triton kernel of
Super Monotonic Alignment Search on a GPU. Each gets scores in its own layout; the peers also
build a dense path, which is their result.
"""

import argparse
import time
from importlib import import_module

import torch

from aligncli.search import mas

BATCH = 16
PEERS = {"cpu": "monotonic_alignment_search", "cuda": "super_monotonic_align"}


def fastest(function, device, seconds=2.0):
    """Its result, and its best time in milliseconds."""
    times = []
    while len(times) < 2 or sum(times) < seconds:
        started = time.perf_counter()
        result = function()
        if device == "cuda":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - started)
    return result, 1000 * min(times)


def compare(tokens, frames, peer, device):
    scores = torch.randn(BATCH, frames, tokens, device=device)
    durations, ours = fastest(lambda: mas(scores, [frames] * BATCH, [tokens] * BATCH), device)
    line = f"{tokens} x {frames}: {ours:.2f} ms"
    if peer:
        values = scores.transpose(1, 2).contiguous()
        mask = torch.ones_like(values)
        path = peer.maximum_path(values.clone(), mask)  # a peer may overwrite its input
        same = (path.sum(2) == durations).all(1).sum()
        _, theirs = fastest(lambda: peer.maximum_path(values, mask), device)
        line += f", peer {theirs:.2f} ms, {theirs / ours:.1f} times; {same} of {BATCH} paths equal"
    print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=PEERS, default="cpu")
    device = parser.parse_args().device
    try:
        peer = import_module(PEERS[device])
    except ModuleNotFoundError:
        peer = print(f"{PEERS[device]} is not installed, so there is no peer")
    for tokens in 128, 256, 512, 1024, 2048:
        compare(tokens, 4 * tokens, peer, device)


if __name__ == "__main__":
    main()
