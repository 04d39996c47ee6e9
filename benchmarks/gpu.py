"""Times `align` on the GPU and on the CPU. It needs the `cuda` and `benchmarks` extras.

    python benchmarks/gpu.py [CORPUS] [--devices cuda cpu] [--jobs N]

Without a corpus it takes 20,000 copies of the example's synthetic sentences. The target is 10,000
times real time with 16 cores. Aligning an eighth of the corpus too tells start-up from the rest.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from many_files import build
from measuring import ALIGNCLI, run

from aligncli.corpus import Recording, read_corpus
from aligncli.threads import usable_cores

SHARDS = 8


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--devices", nargs="+", default=["cuda", "cpu"])
    parser.add_argument("--jobs", type=int, default=usable_cores())
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        corpus = options.corpus or Path(scratch, "corpus")
        if not options.corpus:
            build(corpus, 20_000)
        recordings = [item for item in read_corpus(corpus) if isinstance(item, Recording)]
        seconds = sum(x.open_audio().duration for item in recordings for x in item.utterances)
        print(f"{seconds / 3600:.1f} hours, {options.jobs} jobs", flush=True)
        for device in options.devices:
            command = *ALIGNCLI, "align", "--device", device, "--jobs", options.jobs, corpus
            run(
                *command, Path(scratch, f"{device}0"), "--shard", f"1/{len(recordings) // 4}"
            )  # compiles
            part = run(*command, Path(scratch, f"{device}1"), "--shard", f"1/{SHARDS}")
            whole = run(*command, out := Path(scratch, device))
            working = (whole.seconds - part.seconds) * SHARDS / (SHARDS - 1)
            start = whole.seconds - working
            aligned = (out / "durations.jsonl").read_bytes().count(b"\n")
            print(
                f"{device}: {aligned:,} utterances in {whole}, {seconds / whole.seconds:,.0f} "
                f"times real time; after {start:.1f} s of start-up, {seconds / working:,.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
