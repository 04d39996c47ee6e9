from itertools import combinations

import numpy as np
import pytest
import torch
from lattices import all_paths, random_lattice

from aligncli.search import Lattice, best_paths, mas
from aligncli.search.forward_sum import forward_sum


def small_case(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(rng.integers(1, 7), 4)).astype(np.float32)
    return scores, random_lattice(rng, int(rng.integers(1, 6)), 4)


def test_best_path_equals_brute_force():
    without_a_path = 0
    for seed in range(300):
        scores, lattice = small_case(seed)
        paths = all_paths(scores, lattice)
        found = best_paths(torch.from_numpy(scores), [(0, len(scores))], [lattice]).tolist()
        if paths:
            assert paths[tuple(found)] == pytest.approx(max(paths.values()), abs=1e-4)
        else:
            without_a_path += 1
            assert found == [-1] * len(scores)
    assert 0 < without_a_path < 100


def test_forward_sum_equals_brute_force():
    for seed in range(150):
        scores, lattice = small_case(seed)
        paths = all_paths(scores, lattice)
        total, shares = forward_sum(scores, lattice)
        wanted_total, wanted = (
            np.logaddexp.reduce([-np.inf, *paths.values()]),
            np.zeros(scores.shape),
        )
        for path, score in paths.items():
            wanted[range(len(path)), lattice.keys[list(path)]] += np.exp(score - wanted_total)
        assert total == pytest.approx(wanted_total, abs=1e-4)
        np.testing.assert_allclose(shares, wanted, atol=1e-4)


def test_mas_equals_brute_force_and_never_reads_padding():
    generator = torch.Generator().manual_seed(0)
    sizes = [(frames, tokens) for frames in range(1, 10) for tokens in range(1, min(frames, 5) + 1)]
    scores = torch.full((len(sizes), 9, 5), torch.nan)
    for item, (frames, tokens) in zip(scores, sizes, strict=True):
        item[:frames, :tokens] = torch.randn(frames, tokens, generator=generator)

    durations = mas(scores, *zip(*sizes, strict=True))

    for item, found, (frames, tokens) in zip(scores, durations, sizes, strict=True):
        splits = (
            np.diff([0, *cuts, frames]) for cuts in combinations(range(1, frames), tokens - 1)
        )
        best = max(splits, key=lambda d: item[range(frames), np.arange(tokens).repeat(d)].sum())
        assert found.tolist() == [*best, *[0] * (5 - tokens)]


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_mas_finds_a_long_planted_path(dtype):
    planted = torch.from_numpy(np.random.default_rng(0).integers(1, 9, (3, 300)))
    frames = planted.sum(1)
    scores = torch.zeros(3, 300, int(frames.max()), dtype=dtype).transpose(1, 2)
    for item, lengths in zip(scores, planted, strict=True):
        item[range(lengths.sum()), torch.arange(300).repeat_interleave(lengths)] = 1
    assert torch.equal(mas(scores.requires_grad_(), frames, [300] * 3), planted)


@pytest.mark.parametrize("frames, tokens", [([2], [3]), ([5], [1]), ([4], [0]), ([4, 4], [1, 1])])
def test_mas_refuses_counts_that_do_not_fit(frames, tokens):
    with pytest.raises(ValueError, match="cannot align|expected"):
        mas(torch.zeros(1, 4, 3), frames, tokens)


def test_mas_refuses_scores_that_allow_no_path():
    with pytest.raises(ValueError, match="no path"):
        mas(torch.full((1, 4, 2), -torch.inf), [4], [2])


def test_threads_and_neighbours_change_nothing(monkeypatch):
    monkeypatch.setattr("aligncli.search.cpu.CELLS_FOR_A_THREAD", 1)
    rng = np.random.default_rng(1)
    scores = torch.from_numpy(rng.normal(size=(400, 9)).astype(np.float32))
    spans = [(start + 3, start + 50) for start in range(0, 400, 50)]
    lattices = [random_lattice(rng, 20, 9) for _ in spans]
    together = best_paths(scores, spans, lattices, threads=3)
    for (start, end), lattice in zip(spans, lattices, strict=True):
        assert together[start - 3 : start].tolist() == [-1] * 3
        assert torch.equal(together[start:end], best_paths(scores[start:end], [(0, 47)], [lattice]))


def test_a_lattice_refuses_more_arcs_into_a_node_than_a_move_can_name():
    with pytest.raises(ValueError, match="arcs"):
        Lattice.build([0] * 300, {0: 0}, {299: 0}, [0] * 300, [(n, 299, 0) for n in range(255)])
