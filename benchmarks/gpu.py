"""Runs the GPU tests and timings. It needs the `cuda`, `test` and `benchmarks` extras.

    python benchmarks/gpu.py [CORPUS]

Without a corpus it times 20,000 copies of the example's synthetic sentences. The target is 10,000
times real time after start-up, with 16 cores decoding.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from many_files import build
from measuring import ALIGNCLI, ROOT, run

from aligncli.corpus import Recording, read_corpus
from aligncli.search import has_cuda_kernel


def main():
    if not (torch.cuda.is_available() and has_cuda_kernel()):
        sys.exit("this needs a CUDA device and the cuda extra")
    print(torch.cuda.get_device_name(), flush=True)
    for command in (
        ["-m", "pytest", "-k", "gpu or cuda"],
        ["benchmarks/search.py", "--device", "cuda"],
    ):
        subprocess.run([sys.executable, *command], cwd=ROOT, check=True)

    with TemporaryDirectory() as name:
        scratch = Path(name)
        corpus = Path(sys.argv[1]) if sys.argv[1:] else scratch / "corpus"
        if not sys.argv[1:]:
            build(corpus, 20_000)
        recordings = [item for item in read_corpus(corpus) if isinstance(item, Recording)]
        seconds = sum(u.open_audio().duration for r in recordings for u in r.utterances)
        for device in "cuda", "cpu":
            start, whole = (
                run(
                    *ALIGNCLI, "align", source, scratch / f"{device}{n}", "--device", device
                ).seconds
                for n, source in enumerate([ROOT / "examples" / "corpus", corpus])
            )
            speed = seconds / (whole - start)
            print(f"{device}: start-up {start:.1f} s, then {speed:,.0f} times real time")


if __name__ == "__main__":
    main()
