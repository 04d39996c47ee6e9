"""Whether time per file and memory stay flat as a corpus grows, and what resuming costs.

    python benchmarks/many_files.py [--sizes 10000 100000] [--jobs N] [--folder SCRATCH]

The files are hard links to the example corpus's synthetic sentences. The output of 100,000 takes
about 1.2 GB of disk. Targets: at most 1.5 GB of memory, and the same rate at every size.
"""

import argparse
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import ALIGNCLI, ROOT, run

PER_FOLDER = 1000


def build(corpus: Path, size: int) -> None:
    examples = sorted((ROOT / "examples" / "corpus").glob("*.flac"))
    for number in range(size):
        folder = corpus / f"speaker{number // PER_FOLDER}"
        folder.mkdir(parents=True, exist_ok=True)
        first = number - number % PER_FOLDER + number % len(examples)  # a file's links are limited
        for suffix in (".flac", ".txt"):
            path = folder / f"{number}{suffix}"
            if number == first:
                shutil.copy(examples[number % len(examples)].with_suffix(suffix), path)
            else:
                os.link(path.with_stem(str(first)), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--folder", help="where to put the corpus and its output")
    options = parser.parse_args()
    jobs = ["--jobs", options.jobs] if options.jobs else []
    for size in options.sizes:
        with TemporaryDirectory(dir=options.folder) as scratch:
            corpus, out = Path(scratch, "corpus"), Path(scratch, "out")
            build(corpus, size)
            first, again = (run(*ALIGNCLI, "align", corpus, out, *jobs) for _ in range(2))
            with (out / "durations.jsonl").open("rb") as lines:
                aligned = sum(1 for _ in lines)
        rate = f"{1000 * first.seconds / size:.2f} ms a file"
        print(f"{aligned:,} of {size:,} files: {first}, {rate}; with nothing left to do: {again}")


if __name__ == "__main__":
    main()
