"""How much of a chapter `segment` keeps, whether its clips are whole, and how fast it is.

    python benchmarks/segment.py LIBRISPEECH [--chapters 12] [--recognise 200] [--jobs N]

Each chapter's utterances are joined into one FLAC file with one unpunctuated transcript. The sonnet
of ../shared is added if it is there. Every clip is then aligned alone, and some are transcribed by
facebook/wav2vec2-base-960h: a cut through a word would show as errors at the clips' edges.
Targets: 90% of words kept, 97% of clips ok, no more errors at the edges, 300 times real time.
"""

import argparse
import csv
import json
import re
import shutil
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import soxr
from measuring import ALIGNCLI, SHARED, run

SONNET = SHARED / "data" / "field_files" / "formats" / "sonnet_whole.mp3"
RECOGNISER = "facebook/wav2vec2-base-960h"


def join_chapters(librispeech: Path, count: int, corpus: Path) -> float:
    """Evenly spread over the speakers. Returns the seconds of audio."""
    lists, seconds = sorted(librispeech.rglob("*.trans.txt")), 0.0
    for path in lists[:: max(1, len(lists) // count)][:count]:
        lines = [line.split(" ", 1) for line in path.read_text().splitlines()]
        parts = [soundfile.read(path.with_name(f"{id}.flac"), dtype="int16")[0] for id, _ in lines]
        name = path.name.removesuffix(".trans.txt")
        soundfile.write(corpus / f"{name}.flac", np.concatenate(parts), 16000)
        (corpus / f"{name}.txt").write_text(" ".join(text for _, text in lines))
        seconds += sum(map(len, parts)) / 16000
    return seconds


def words(text: str) -> list[str]:
    return re.findall(r"[A-Z0-9']+", text.upper().replace("’", "'"))


def recognition_errors(clips: list[dict]) -> dict[str, list[bool]]:
    """Whether each word was missed, by its place in its clip."""
    import torch
    from transformers import AutoModelForCTC, AutoProcessor

    processor = AutoProcessor.from_pretrained(RECOGNISER)
    model = AutoModelForCTC.from_pretrained(RECOGNISER).eval()
    errors = {"first": [], "last": [], "other": []}
    for clip in clips:
        samples, rate = soundfile.read(clip["audio_filepath"], dtype="float32")
        inputs = processor(
            soxr.resample(samples, rate, 16000), sampling_rate=16000, return_tensors="pt"
        )
        with torch.inference_mode():
            heard = processor.batch_decode(model(**inputs).logits.argmax(-1))[0]
        said = words(clip["normalized_text"])
        blocks = SequenceMatcher(None, said, words(heard), autojunk=False).get_matching_blocks()
        found = {at for start, _, size in blocks for at in range(start, start + size)}
        for at in range(len(said)):
            place = "first" if at == 0 else "last" if at == len(said) - 1 else "other"
            errors[place].append(at not in found)
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("librispeech", type=Path, help="a subset's folder, such as test-clean")
    parser.add_argument("--chapters", type=int, default=12)
    parser.add_argument("--recognise", type=int, default=200, help="clips to transcribe")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    jobs = ["--jobs", options.jobs] if options.jobs else []
    with TemporaryDirectory() as scratch:
        corpus, out, alone = (Path(scratch, name) for name in ("corpus", "out", "alone"))
        corpus.mkdir()
        seconds = join_chapters(options.librispeech, options.chapters, corpus)
        if SONNET.exists():
            seconds += soundfile.info(shutil.copy(SONNET, corpus)).duration
            shutil.copy(SONNET.with_suffix(".txt"), corpus)
        cost = run(*ALIGNCLI, "segment", corpus, out, *jobs)
        print(f"{seconds / 60:.0f} min: {cost}, {seconds / cost.seconds:.0f} times real time")

        clips = list(map(json.loads, (out / "durations.jsonl").read_text("utf-8").splitlines()))
        run(*ALIGNCLI, "align", out, alone, *jobs)
        with (alone / "report.csv").open(encoding="utf-8") as file:
            ok = {row["id"] for row in csv.DictReader(file) if row["status"] == "ok"}
        for name, pattern in [("LibriSpeech", "[0-9]*.txt"), ("sonnet", "sonnet*.txt")]:
            texts = {path.stem: path.read_text("utf-8") for path in corpus.glob(pattern)}
            if own := [clip for clip in clips if clip["source"] in texts]:
                kept = sum(len(words(x["text"])) for x in own) / len(
                    words(" ".join(texts.values()))
                )
                lengths = [clip["duration"] for clip in own]
                fine = sum(clip["id"] in ok for clip in own) / len(own)
                print(
                    f"{name}: {len(own)} clips of {min(lengths):.1f} to {max(lengths):.1f} s hold "
                    f"{kept:.1%} of the words; {fine:.1%} are ok alone"
                )
        if options.recognise:
            sample = clips[:: max(1, len(clips) // options.recognise)][: options.recognise]
            for place, errors in recognition_errors(sample).items():
                print(f"{RECOGNISER}, {place} words: {sum(errors)} of {len(errors)} wrong")


if __name__ == "__main__":
    main()
