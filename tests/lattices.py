"""Random lattices, and every path through one."""

import numpy as np

from aligncli.search import Lattice


def random_lattice(rng, nodes, keys):
    def some_nodes(always):
        return {int(n): -rng.random() for n in [always, *rng.integers(nodes, size=2)]}

    advances = np.where(rng.random(nodes) < 0.2, -np.inf, -rng.random(nodes))
    pairs = {tuple(pair) for pair in rng.integers(nodes, size=(rng.integers(2 * nodes), 2))}
    arcs = [(a, b, -2 * rng.random()) for a, b in sorted(pairs) if b not in (a, a + 1)]
    columns = rng.integers(keys, size=nodes)
    return Lattice.build(columns, some_nodes(0), some_nodes(nodes - 1), advances, arcs)


def all_paths(scores, lattice):
    """Each path, as a tuple of nodes, with its total."""
    nodes = range(len(lattice.keys))
    moves = [(n, n, 0.0) for n in nodes] + [(n - 1, n, lattice.advances[n]) for n in nodes[1:]]
    moves += zip(
        lattice.arc_sources.tolist(), lattice.arc_targets.tolist(), lattice.arc_weights, strict=True
    )
    paths = {(n,): float(lattice.starts[n] + scores[0, lattice.keys[n]]) for n in nodes}
    for row in scores[1:]:
        paths = {
            (*path, target): total + float(weight + row[lattice.keys[target]])
            for path, total in paths.items()
            for source, target, weight in moves
            if source == path[-1] and total + weight > -np.inf
        }
    ended = {path: total + float(lattice.ends[path[-1]]) for path, total in paths.items()}
    return {path: total for path, total in ended.items() if total > -np.inf}
