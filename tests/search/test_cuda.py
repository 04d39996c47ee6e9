"""The CUDA kernel: simulated and compiled anywhere, and run where there is a GPU."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from lattices import random_lattice

from aligncli import Aligner
from aligncli.search import Lattice, cpu, has_cuda_kernel, mas

needs_extra = pytest.mark.skipif(not has_cuda_kernel(), reason="needs the cuda extra")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def batch(seed, frames, nodes):
    """Whole-number scores, so that there are ties to break in the same way."""
    rng = np.random.default_rng(seed)
    lattices = [random_lattice(rng, int(rng.integers(1, nodes)), nodes) for _ in range(3)]
    lattices += [Lattice.chain(nodes), Lattice.chain(nodes // 2)]
    ends = np.cumsum([*rng.integers(2, frames, 3), frames + nodes, 3]).tolist()
    scores = torch.from_numpy(rng.integers(-3, 3, (ends[-1], nodes))).float()
    return (
        scores,
        [(start + 1, end) for start, end in zip([0, *ends], ends, strict=False)],
        lattices,
    )


def compare_with_cpu(device, seeds, frames, nodes):
    from aligncli.search import cuda

    for seed in range(seeds):
        scores, spans, lattices = batch(seed, frames, nodes)
        found = cuda.best_paths(scores.to(device), spans, lattices)
        assert found.device.type == device
        assert torch.equal(found.cpu(), cpu.best_paths(scores, spans, lattices, 1))
        assert (found >= 0).any()


def compare_chains_with_cpu(device, frames, tokens):
    from aligncli.search import cuda

    counts = [frames, frames - 7, 33, 32, 1, 9], [tokens, 5, 33, 1, 1, 3]
    scores = torch.full((6, frames, tokens), torch.nan)
    for item, *shape in zip(scores, *counts, strict=True):
        item[: shape[0], : shape[1]] = torch.from_numpy(
            np.random.default_rng(0).integers(3, size=shape)
        )
    wanted = mas(scores, *counts)
    scores[-1, 4], wanted[-1] = -torch.inf, 0
    assert torch.equal(cuda.chain_durations(scores.to(device), *counts).cpu(), wanted)


def test_the_simulated_kernel_equals_the_cpu():
    # The simulator is chosen when numba is imported, so it needs a process of its own.
    folders = os.pathsep.join(map(str, Path(__file__).parents[:2]))
    env = os.environ | {"NUMBA_ENABLE_CUDASIM": "1", "PYTHONPATH": folders}
    code = "from test_cuda import *; compare_with_cpu('cpu', seeds=3, frames=12, nodes=40); "
    code += "compare_chains_with_cpu('cpu', frames=70, tokens=34)"
    subprocess.run([sys.executable, "-c", code], env=env, check=True)


@needs_extra
def test_a_small_launch_prints_no_warning():
    code = (
        "import warnings, aligncli.search.cuda; from numba.cuda.core import errors; "
        "text = 'Grid size 3 will likely result in GPU under-utilization due to low occupancy.'; "
        "warnings.warn(errors.NumbaPerformanceWarning(text))"
    )
    assert not subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stderr


@needs_extra
def test_the_kernels_compile_to_ptx(monkeypatch):
    from numba.cuda import compile_ptx

    from aligncli.search import cuda

    launches = []
    monkeypatch.setattr(cuda, "_launch", lambda *launch: launches.append(launch))
    cuda.best_paths(*batch(0, 12, 40))
    cuda.chain_durations(torch.zeros(1, 4, 2), [4], [2])
    assert len(launches) == 2
    for function, _, _, arguments in launches:
        ptx, _ = compile_ptx(function, cuda.signature(cuda.dtypes(arguments)), cc=(8, 0))
        assert ".entry" in ptx and "bar.sync" in ptx


@needs_extra
@needs_gpu
@pytest.mark.parametrize("frames, nodes", [(12, 40), (3000, 1500)])
def test_the_gpu_equals_the_cpu(frames, nodes):
    compare_with_cpu("cuda", 5, frames, nodes)
    compare_chains_with_cpu("cuda", frames + 60, min(nodes, 1024))


@needs_gpu
def test_mas_stays_on_the_gpu():
    scores = torch.randn(4, 300, 50, generator=torch.Generator().manual_seed(0))
    counts = [300, 200, 50, 1], [50, 7, 50, 1]
    found = mas(scores.cuda(), *counts)
    assert found.is_cuda and torch.equal(found.cpu(), mas(scores, *counts))


@needs_gpu
def test_aligning_on_the_gpu_agrees_with_the_cpu(aligner, example, monkeypatch):
    monkeypatch.setattr("aligncli.acoustic.precision.has_bfloat16", lambda: False)
    pair = example / "harbour.flac", (example / "harbour.txt").read_text()
    found, wanted = Aligner.load(device="cuda").align(*pair).phones, aligner.align(*pair).phones
    assert [p.label for p in found] == [p.label for p in wanted]
    assert [p.end for p in found] == pytest.approx([p.end for p in wanted], abs=0.002)
