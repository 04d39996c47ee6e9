"""Speech among music, babble and room tone; takes with no speech; and learners' readings.

    python benchmarks/backgrounds.py MUSIC TEST_CLEAN [--speechocean FOLDER] [--seeds 3]

MUSIC is a folder of instrumentals at 16 kHz, and TEST_CLEAN is LibriSpeech's, for babble and rooms.
Each figure has its target in brackets.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from measuring import TIMIT, tool
from robustness import align, tier, utterances, written

from aligncli import Aligner, InputError
from aligncli.corpus import Audio

TARGETS_MS = {"programme": 20, "room": 16, "music": 18, "babble": 18}
FAR = 0.25  # seconds


def word_edges(aligner, case):
    """Rows of an edge's error and its word's confidence, and the share of words covered."""
    spoken, rows, total, extra = utterances(case / "corpus"), [], 0, 0
    for utterance, result in zip(spoken, align(aligner, spoken), strict=True):
        reference = tier(case, utterance, "words")
        total += len(reference)
        if not isinstance(result, InputError):
            extra += sum(word.end - word.start for word in result.untranscribed)
            for word, (start, end, _) in zip(written(result), reference, strict=True):
                edges = (word.start - start, word.end - end) if word.phones else ()
                rows += [(abs(error), word.confidence) for error in edges]
    return np.array(rows), len(rows) / 2 / total, extra


def statuses(results):
    names = [getattr(result, "status", "failed") for result in results]
    return {name: names.count(name) / len(names) for name in ("ok", "doubtful", "failed")}


def learners(aligner, root):
    text, audio = (
        dict(line.split(None, 1) for line in (root / "test" / name).read_text().splitlines())
        for name in ("text", "wav.scp")
    )
    found = statuses(aligner.align_batch((Audio.open(root / audio[x]), text[x]) for x in text))
    print(f"speechocean762: {found['failed']:.2%} rejected [0.5%], {found['ok']:.1%} ok")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("music", type=Path)
    parser.add_argument("readers", type=Path)
    parser.add_argument("--speechocean", type=Path, help="speechocean762, for its test half")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    aligner, far = Aligner.load(options.model), []
    for seed in range(options.seeds):
        print(f"seed {seed}")
        with tempfile.TemporaryDirectory() as scratch:
            tool("tools/backgrounds.py", TIMIT, options.music, options.readers, scratch, seed)
            for name, target in TARGETS_MS.items():
                rows, covered, extra = word_edges(aligner, Path(scratch, name))
                errors, confidences = rows.T
                far += list(confidences[errors > FAR])
                print(
                    f"  {name}: words {1000 * errors.mean():.1f} ms [{target}], "
                    f"worst {errors.max():.2f} s, {covered:.1%} covered [99%], "
                    f"{extra:.1f} s called untranscribed speech"
                )
            empty = statuses(align(aligner, utterances(Path(scratch, "empty", "corpus"))))
            print(f"  empty: {empty['ok']:.1%} ok [2.5%]")
    print(f"{len(far)} edges over {FAR} s out, of which {sum(np.less(far, 0.5))} below 0.5 [90%]")
    if options.speechocean:
        learners(aligner, options.speechocean)


if __name__ == "__main__":
    main()
