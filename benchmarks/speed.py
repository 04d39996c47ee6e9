"""Whole-process times, beside MFA if `mfa` is on the PATH. Run it on an idle machine.

    python benchmarks/speed.py TEST_CLEAN [--only corpus hour ...] [--device cuda]

TEST_CLEAN is LibriSpeech's folder of that name. Each line ends with its target in brackets.
"""

import argparse
import compileall
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
import soxr
from measuring import ALIGNCLI, ROOT, harder_cases, has_mfa, mfa, run

from aligncli import Aligner
from aligncli.corpus import read_corpus

EXAMPLE = ROOT / "examples" / "corpus" / "harbour.flac"


class Benchmarks:
    def __init__(self, librispeech, scratch, device):
        self.scratch, self.device = scratch, device
        self.utterances = [
            u for recording in read_corpus(librispeech) for u in recording.utterances
        ]
        self.folder = scratch / "corpus"  # MFA's layout, for both
        for utterance in self.utterances:
            path = self.folder / utterance.audio_path.parts[-3] / utterance.audio_path.name
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(utterance.audio_path, path)
            path.with_suffix(".txt").write_text(utterance.text.lower())
        compileall.compile_dir(ROOT / "aligncli", quiet=1)  # as installing it would
        self.align(EXAMPLE)  # so that numba's kernels are compiled

    def out(self):
        return Path(tempfile.mkdtemp(dir=self.scratch)) / "out"

    def align(self, corpus, *options):
        out = self.out()
        cost = run(*ALIGNCLI, "align", corpus, out, "--device", self.device, *options)
        if not any(out.rglob("*.TextGrid")):
            sys.exit(f"nothing was written for {corpus}")
        return cost

    def report(self, name, corpus, cost, target=None):
        seconds = sum(soundfile.info(p).duration for p in corpus.rglob("*.*") if p.suffix != ".txt")
        line = f"{name}: {cost}, {seconds / cost.seconds:,.0f} times real time"
        if target and has_mfa():
            theirs = mfa(corpus, self.out())
            line += f"; MFA {theirs}, {theirs.seconds / cost.seconds:.1f} times as long [{target}]"
        print(line, flush=True)

    def corpus(self):
        self.report("align test-clean", self.folder, self.align(self.folder), target=5)
        score = run(*ALIGNCLI, "score", self.folder, "--device", self.device)
        self.report("score test-clean", self.folder, score)

    def checks(self):
        review = run(*ALIGNCLI, "review", self.folder, self.out(), "--device", self.device)
        self.report("review test-clean", self.folder, review)
        l2, cosine = self.out(), self.out()
        run(*ALIGNCLI, "align", self.folder, l2)
        run(*ALIGNCLI, "align", self.folder, cosine, "--distance", "cosine")
        self.report("evaluate test-clean", self.folder, run(*ALIGNCLI, "evaluate", l2, cosine))

    def cores(self):
        start = self.align(EXAMPLE).seconds
        one, two = (self.align(self.folder, "--jobs", jobs).seconds - start for jobs in (1, 2))
        print(f"after start-up, one core {one:.1f} s, two {two:.1f} s: {one / two:.2f} times [1.8]")

    def hour(self):
        hour = harder_cases(self.scratch / "cases") / "hour" / "corpus"
        self.align(hour)  # compiles the one kernel that short files do not use
        self.report("one hour", hour, self.align(hour), target=7)
        ten = self.scratch / "ten"
        ten.mkdir()
        samples, rate = soundfile.read(hour / "hour.flac", dtype="int16")
        with soundfile.SoundFile(ten / "ten.flac", "w", rate, 1) as file:
            for _ in range(10):
                file.write(samples)
        (ten / "ten.txt").write_text((hour / "hour.txt").read_text() * 10)
        self.report("ten hours", ten, self.align(ten))

    def awkward(self):
        """Every fifth file as 48 kHz stereo MP3, with every fifth word misspelt or a number."""
        folder, rng = self.scratch / "awkward", np.random.default_rng(0)
        folder.mkdir()
        for utterance in self.utterances[::5]:
            samples = soxr.resample(utterance.open_audio().read(16000), 16000, 48000)
            path = folder / f"{utterance.audio_path.stem}.mp3"
            soundfile.write(path, np.c_[samples, 0.7 * samples], 48000)
            words = utterance.text.lower().split()
            words[::5] = [
                f"{w}e{w[-1]}" if len(w) > 3 else str(rng.integers(3000)) for w in words[::5]
            ]
            path.with_suffix(".txt").write_text(" ".join(words))
        self.report("stereo MP3, unknown words", folder, self.align(folder))

    def short(self):
        def median(measure):
            return statistics.median(measure().seconds for _ in range(5))

        imports = median(lambda: run(sys.executable, "-c", "import torch, numba, os; os._exit(0)"))
        line = (
            f"one short file: {median(lambda: self.align(EXAMPLE)):.2f} s; imports {imports:.2f} s"
        )
        if has_mfa():
            theirs = median(lambda: mfa(EXAMPLE.parent, self.out(), EXAMPLE))
            line += f"; mfa align_one {theirs:.2f} s"
        print(line, "[at most 0.5 s more than the imports, and less than MFA]")
        # The audio is English, so the French words are taken on trust.
        french = (
            "--text",
            "Les 12 bateaux sont rentrés au port avant la nuit.",
            "-l",
            "fr",
            "--exact",
        )
        print(f"the same in French: {median(lambda: self.align(EXAMPLE, *french)):.2f} s")
        uncompiled = os.environ | {"NUMBA_CACHE_DIR": str(self.out())}
        first = run(*ALIGNCLI, "align", EXAMPLE, self.out(), env=uncompiled)
        print(f"the same with nothing compiled yet: {first.seconds:.2f} s [10]")
        print(f"--help: {median(lambda: run(*ALIGNCLI, '--help')):.2f} s [0.4]")

        aligner, times = Aligner.load(device=self.device), []
        for utterance in self.utterances:
            if 4.8 < utterance.open_audio().duration < 5.2:
                started = time.perf_counter()
                aligner.align(utterance.audio_path, utterance.text)
                times.append(time.perf_counter() - started)
        print(f"Aligner.align on 5 s: median {1000 * statistics.median(times):.1f} ms [15]")


def main():
    names = ["corpus", "checks", "cores", "hour", "awkward", "short"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("librispeech", type=Path)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks = Benchmarks(options.librispeech, Path(scratch), options.device)
        for name in options.only:
            getattr(benchmarks, name)()


if __name__ == "__main__":
    main()
