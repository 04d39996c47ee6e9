"""Boundary error, by the shared scorer, beside MFA (if `mfa` is on the PATH) and PocketSphinx.

    python benchmarks/accuracy.py [--only bundled adapted ...] [--model FILE]

The synthetic cases need Debian's festival, festvox-kdlpc16k, festvox-italp16k and witalian.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from measuring import (
    ALIGNCLI,
    ROOT,
    SHARED,
    TIMIT,
    boundary_error,
    harder_cases,
    has_mfa,
    mfa,
    run,
    tool,
)

from aligncli.corpus import read_textgrid
from aligncli.evaluation import phone_boundaries

sys.path.insert(0, str(ROOT / "examples"))
from festival_speech import synthesise  # noqa: E402

LIBRISPEECH = SHARED / "data" / "librispeech_4h"


def report(name, case, out):
    found = boundary_error(case / "reference", out)
    tiers = (
        f"{tier} {x['mean_ms']:.1f} ms, {x['<=20ms']:.1f}% in 20 ms, {x['covered']:.1f}% covered"
        for tier, x in found.items()
    )
    print(f"{name}: {'; '.join(tiers)}", flush=True)


def correct(path, reference):
    """Move only those phone boundaries that are over 20 ms from the reference's."""
    grid, truth = read_textgrid(path), read_textgrid(reference).getTier("phones").entries
    phones = grid.getTier("phones")
    found = phone_boundaries(truth, phones.entries)
    moves = {b.hypothesis: b.reference for b in found if abs(b.error) > 0.02}
    edges = np.maximum.accumulate([moves.get(t, t) for p in phones.entries for t in p[:2]])
    moved = zip(edges[::2], edges[1::2], (p.label for p in phones.entries), strict=True)
    grid.replaceTier("phones", phones.new(entries=[p for p in moved if p[0] < p[1]]))
    grid.save(str(path), "long_textgrid", True)


class Benchmarks:
    def __init__(self, scratch, model, emodb):
        self.scratch, self.emodb = scratch, emodb
        self.model = ["--model", model] if model else []

    def new(self):
        return Path(tempfile.mkdtemp(dir=self.scratch)) / "new"

    def align(self, name, case, *options):
        run(*ALIGNCLI, "align", case / "corpus", out := self.new(), *options)
        report(name, case, out)

    def train(self, name, corpus, case, *options):
        cost = run(*ALIGNCLI, "train", corpus, model := self.new(), *options)
        self.align(f"{name} ({cost})", case, "--model", model)

    def bundled(self):
        harder, festival = harder_cases(self.new()), self.new()
        texts = (path.read_text().strip().lower() for path in sorted(LIBRISPEECH.rglob("*.txt")))
        synthesise(
            "ked_diphone", [text for text in texts if 30 < len(text) < 90][::4][:120], festival
        )
        cases = {"timit_sample": TIMIT, "Festival ked (synthetic)": festival}
        for name, case in (
            cases | {name: harder / name for name in ("noisy", "telephone")}
        ).items():
            self.align(name, case, *self.model)
            self.align("  cosine", case, *self.model, "--distance", "cosine")
            if has_mfa():
                mfa(case / "corpus", out := self.new())
                report("  MFA", case, out)
            tool("tools/pocketsphinx_align.py", case / "corpus", out := self.new())
            report("  PocketSphinx", case, out)

    def adapted(self):
        self.adapt("adapted", TIMIT / "reference")

    def corrected(self):
        run(*ALIGNCLI, "align", TIMIT / "corpus", out := self.new(), *self.model)
        for path in out.rglob("*.TextGrid"):
            correct(path, TIMIT / "reference" / path.relative_to(out))
        self.adapt("adapted to a few corrections", out)

    def adapt(self, name, reference):
        """On seven speakers' boundaries, and measured on the eighth, in turn."""
        out, slowest = self.new(), 0
        for speaker in sorted((TIMIT / "corpus").iterdir()):
            others, model = self.new(), self.new()
            shutil.copytree(reference, others, ignore=shutil.ignore_patterns(speaker.name))
            cost = run(
                *ALIGNCLI, "adapt", TIMIT / "corpus", model, "--reference", others, *self.model
            )
            run(*ALIGNCLI, "align", speaker, aligned := self.new(), "--model", model)
            shutil.copytree(aligned, out / speaker.name)
            slowest = max(slowest, cost.seconds)
        report(f"{name} (in at most {slowest:.0f} s)", TIMIT, out)

    def trained(self):
        self.train("trained on librispeech_4h", LIBRISPEECH, TIMIT, "--from-scratch")

    def prior(self):
        """Its effect on `align`, and on training from nothing on the sample's own 4 minutes."""
        for weight in 0, 0.1, 1:
            self.align(f"--prior-weight {weight}", TIMIT, *self.model, "--prior-weight", weight)
        for weight in 0, 1:
            patch = f"from aligncli.training import losses; losses.PRIOR_WEIGHT = {weight}; "
            for seed in range(2):
                options = self.new(), "--from-scratch", "--seed", seed, "--effort", 0.5
                run(*ALIGNCLI[:-1], patch + ALIGNCLI[-1], "train", TIMIT / "corpus", *options)
                self.align(f"trained with a prior of weight {weight}", TIMIT, "--model", options[0])

    def german(self):
        """From letters, on 15 of EmoDB's sentences."""
        (corpus := self.new()).mkdir()
        for path in sorted((self.emodb / "corpus").rglob("*.wav"))[::10][:15]:
            for file in path, path.with_suffix(".txt"):
                shutil.copy(file, corpus)
        self.train("German from letters", corpus, self.emodb, "--letters", *self.model)

    def presets(self):
        for encoder, distance in ("residual", "l2"), ("nemo", "l2"), ("delightful", "cosine"):
            options = "--encoder", encoder, "--distance", distance, "--from-scratch"
            self.train(
                f"{encoder}, {distance}, on its own 4 min", TIMIT / "corpus", TIMIT, *options
            )

    def letters(self):
        """20 minutes of random Italian words in a synthetic voice."""
        lines = Path("/usr/share/dict/italian").read_text().split()
        words, rng = (
            [w for w in lines if w.isascii() and w.isalpha() and w.islower()],
            np.random.default_rng(0),
        )
        weights = 0.5 ** np.array([len(word) for word in words])  # short words are the common ones
        sentences = [
            " ".join(row) for row in rng.choice(words, (300, 8), p=weights / weights.sum())
        ]
        synthesise("lp_diphone", sentences, case := self.new())
        minutes = sum(soundfile.info(path).duration for path in case.rglob("*.flac")) / 60
        self.train(f"Italian from letters, {minutes:.0f} min", case / "corpus", case, "--letters")


def main():
    names = ["bundled", "adapted", "corrected", "trained", "prior", "presets", "letters", "german"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names[:-1])
    parser.add_argument("--emodb", type=Path, help="laid out as corpus/ and reference/, for german")
    parser.add_argument("--model", type=Path, help="in place of the bundled one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only:
            getattr(Benchmarks(Path(scratch), options.model, options.emodb), name)()


if __name__ == "__main__":
    main()
