"""The search: `mas` on plain chains beside its peers, and the lattices of real transcripts.

    python benchmarks/search.py [--device cuda] [--corpus CORPUS]

Chains come in batches of 16 with every item at full size. Lattices are those that `align` builds
for the corpus's first utterances, by default the example's, searched on one thread.

Targets: 50 times the monotonic-alignment-search package on a CPU, and twice the Triton kernel of
Super Monotonic Alignment Search on a GPU. Each gets scores in its own layout; the peers also
build a dense path, which is their result.
"""

import argparse
import time
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from aligncli import Aligner
from aligncli.corpus import Recording, read_corpus
from aligncli.matching.graph import build_graph
from aligncli.matching.words import WordNumbering
from aligncli.search import best_paths, mas

BATCH, UTTERANCES = 16, 100
EXAMPLE = Path(__file__).parents[1] / "examples" / "corpus"
PEERS = {"cpu": "monotonic_alignment_search", "cuda": "super_monotonic_align"}


def fastest(function, device, seconds=1.0):
    """Its result, and its best time in milliseconds."""
    times = []
    while len(times) < 3 or sum(times) < seconds:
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


def lattices(corpus, device):
    aligner = Aligner.load(device=device)
    model, read = aligner.model, WordNumbering(aligner.lexicon, aligner.model.inventory)
    recordings = (item for item in read_corpus(corpus) if isinstance(item, Recording))
    utterances = list(islice((x for item in recordings for x in item.utterances), UTTERANCES))
    samples = [x.open_audio().read(model.config.features.sample_rate) for x in utterances]
    encoded, spans = model.encode([own.mels for own in model.features.batch(samples)])
    texts, frames = [read(x.text).models for x in utterances], [end - start for start, end in spans]
    units = aligner.matcher.units(texts[0])
    for name, exact in ("with skips and fillers", False), ("as with --exact", True):
        built = [build_graph(words, units, model.config.costs, exact).lattice for words in texts]
        search = partial(best_paths, aligner.matcher.scores(encoded, units), spans, built)
        _, taken = fastest(search, device)
        nodes = np.average([len(x.keys) for x in built], weights=frames)
        arcs = np.average([len(x.arc_sources) for x in built], weights=frames)
        print(
            f"{len(built)} lattices {name}: {nodes:.0f} nodes and {arcs:.0f} arcs a frame, "
            f"{taken:.1f} ms, {10 * sum(frames) / taken:,.0f} times real time"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=PEERS, default="cpu")
    parser.add_argument("--corpus", type=Path, default=EXAMPLE)
    options = parser.parse_args()
    device = options.device
    try:
        peer = import_module(PEERS[device])
    except ModuleNotFoundError:
        peer = print(f"{PEERS[device]} is not installed, so there is no peer")
    for tokens in 128, 256, 512, 1024, 2048:
        compare(tokens, 4 * tokens, peer, device)
    lattices(options.corpus, device)


if __name__ == "__main__":
    main()
