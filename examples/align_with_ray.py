"""Aligns a corpus on a Ray cluster, and writes what `aligncli align CORPUS -` would print.

    pip install "ray[data]"
    python examples/align_with_ray.py manifest.jsonl out/ [--model FILE] [--language CODE]

It joins the cluster that RAY_ADDRESS names, or else starts one on this machine. Every node needs
aligncli, and must see the audio and OUT at the same paths. OUT gets files of JSON lines, in no
particular order. Unlike `align --shard`, this does not resume.
"""

import argparse
import pickle
from pathlib import Path

import ray

from aligncli import Aligner
from aligncli.corpus import Failure, read_corpus
from aligncli.outputs.durations import output_lines
from aligncli.outputs.frames import Framing
from aligncli.runs.sources import FromModel
from aligncli.runs.workers import one_thread_each

BATCH_SIZE = 32  # recordings: about two minutes of sentences


class AlignBatch:
    """Ray makes one of these for each core, with its own copy of the aligner."""

    def __init__(self, aligner: Aligner) -> None:
        one_thread_each()
        self.source = FromModel(aligner)

    def __call__(self, batch: dict) -> dict[str, list[str]]:
        inputs = list(map(pickle.loads, batch["item"]))
        failures = [x for x in inputs if isinstance(x, Failure)]
        aligned = self.source.align([x for x in inputs if not isinstance(x, Failure)], threads=1)
        outcomes = [*failures, *(x for recording in aligned for x in recording.outcomes)]
        return {"line": output_lines(outcomes, Framing()).splitlines()}


class JsonLines(ray.data.datasource.BlockBasedFileDatasink):
    def write_block_to_file(self, block, file) -> None:
        for row in block.iter_rows(public_row_format=True):
            file.write(f"{row['line']}\n".encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="a manifest or a folder")
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--model")
    parser.add_argument("--language")
    parser.add_argument("--batch-size", type=int, default=BATCH_SIZE)
    options = parser.parse_args()
    aligner = Aligner.load(options.model, language=options.language, device="cpu")
    # As bytes, since a dataset's columns hold Arrow's types and not Python objects.
    inputs = list(map(pickle.dumps, read_corpus(str(options.corpus.absolute()))))
    options.out.mkdir(parents=True)  # Ray would add to the files of an earlier run

    ray.init()
    workers = ray.data.ActorPoolStrategy(min_size=1, max_size=int(ray.cluster_resources()["CPU"]))
    blocks = -(-len(inputs) // options.batch_size)
    lines = ray.data.from_items(inputs, override_num_blocks=blocks).map_batches(
        AlignBatch,
        fn_constructor_args=(aligner,),
        batch_size=options.batch_size,
        compute=workers,
        num_cpus=1,
    )
    lines.write_datasink(JsonLines(str(options.out.absolute()), file_format="jsonl"))


if __name__ == "__main__":
    main()
