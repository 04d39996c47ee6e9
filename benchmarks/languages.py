"""Accuracy, confidence and speed in other languages than English.

    python benchmarks/languages.py [--model FILE] [--voxangeles DIR] [--emodb DIR]
                                   [--fleurs DIR [--languages CODE ...] [--speed]]

VoxAngeles and EmoDB are folders with corpus/ and reference/, and VoxAngeles has words.dict too.
The FLEURS folder has clips.json, a list of {"file", "langId", "transcription"}. Each language's
last five clips are measured, so keep those out of training. Targets are in brackets.
"""

import argparse
import csv
import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from measuring import ALIGNCLI, boundary_error, run
from scipy.stats import mannwhitneyu

from aligncli import Aligner, InputError
from aligncli.alignment import LOW_CONFIDENCE
from aligncli.corpus import Audio
from aligncli.text.languages import find_language

HELD_BACK, SWAPS, RATE = 5, 4, 16000  # clips of a language; swapped versions of each; Hz
# The 30 languages of FLEURS that have the most speakers, first and second language together.
MOST_SPOKEN = """
    en zh hi es ar fr bn pt ru ur id de ja mr te tr ta yue vi fil ko fa ha sw jv it pa gu th kn
""".split()  # noqa: SIM905


class Clip(NamedTuple):
    path: Path
    text: str


class Figures(NamedTuple):
    rejected: int
    trusted: float  # the share of pronounceable words with a confidence of 0.5 or more
    auc: float  # of telling a swapped word from the others by its confidence

    @property
    def meet_targets(self) -> bool:
        return not self.rejected and self.trusted >= 0.95 and self.auc >= 0.95


def labelled_set(folder: Path, *options) -> tuple[dict, float]:
    """The boundary errors of `aligncli align` on a labelled set, and its share of `ok` files."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out"
        run(*ALIGNCLI, "align", folder / "corpus", out, *options)
        with (out / "report.csv").open(encoding="utf-8-sig") as report:
            statuses = [row["status"] for row in csv.DictReader(report)]
        return boundary_error(folder / "reference", out), statuses.count("ok") / len(statuses)


def voxangeles(folder: Path, model: list) -> None:
    options = "--language", "ipa", "--dictionary", folder / "words.dict", *model
    errors, _ = labelled_set(folder, *options)
    phones, covered = errors["phones"], errors["words"]["covered"]
    print(
        f"VoxAngeles: {phones['mean_ms']:.1f} ms [19.5], {phones['<=20ms']:.0f}% within 20 ms "
        f"[74%], {covered:.1f}% covered [98%]"
    )


def emodb(folder: Path, model: list) -> None:
    errors, ok = labelled_set(folder, "--language", "de", *model)
    words = errors["words"]
    print(
        f"EmoDB: words {words['mean_ms']:.1f} ms [16], {words['covered']:.1f}% covered [99%], "
        f"{ok:.0%} ok [93%]"
    )


def read_fleurs(folder: Path) -> dict[str, list[Clip]]:
    clips = defaultdict(list)
    for row in json.loads((folder / "clips.json").read_text("utf-8")):
        text = row["transcription"]
        if row["langId"].startswith(("cmn", "yue")):  # FLEURS has a space after each character
            text = "".join(f" {x} " if x.isascii() else x for x in text.split())
        clips[row["langId"]].append(Clip(folder / row["file"], text))
    return {locale: sorted(found) for locale, found in clips.items()}


def measure(aligner: Aligner, locale: str, clips: list[Clip]) -> Figures:
    """A swapped word is any of a clip's, replaced by a different one from the other clips."""
    rng = np.random.default_rng(0)
    words = [aligner.lexicon.words(clip.text, locale) for clip in clips]
    pool = [w for each in words[:-HELD_BACK] for w in each if w.pronunciations]
    rejected, right, wrong = 0, [], []

    def confidences(audio: Audio, text: str) -> dict[tuple[int, int], float]:
        (result,) = aligner.align_batch([(audio, text, locale)])
        found = () if isinstance(result, InputError) else result.words
        return {word.span: word.confidence for word in found if word.span}

    for clip, written in zip(clips[-HELD_BACK:], words[-HELD_BACK:], strict=True):
        audio = Audio.from_samples(Audio.open(clip.path).read(RATE), RATE)
        judged = [word for word in written if word.pronunciations]
        found = confidences(audio, clip.text)
        rejected += not found
        right += [found.get(word.span, 0) for word in judged]
        for at in rng.permutation(len(judged))[:SWAPS]:
            start, end = judged[at].span
            others = [
                w for w in pool if set(w.pronunciations).isdisjoint(judged[at].pronunciations)
            ]
            other = others[rng.integers(len(others))].spelling
            found = confidences(audio, f"{clip.text[:start]} {other} {clip.text[end:]}")
            inside = [x for (first, _), x in found.items() if start < first <= start + len(other)]
            wrong.append(min(inside, default=0))
    auc = mannwhitneyu(right, wrong).statistic / len(right) / len(wrong)
    return Figures(rejected, float(np.mean(np.array(right) >= LOW_CONFIDENCE)), float(auc))


def fleurs(aligner: Aligner, clips: dict[str, list[Clip]]) -> None:
    """Prints the table of docs/languages.md."""
    trained = {find_language(code).code for code in aligner.model.config.languages}
    print("| Language | Code | Pronunciations | Trained | Rejected | Words trusted | AUC |")
    print("|---|---|---|---|---|---|---|")
    short = {}
    for locale in sorted(clips, key=lambda locale: find_language(locale).name):
        language, found = find_language(locale), measure(aligner, locale, clips[locale])
        print(
            f"| {language.name} | `{language.code}` | {language.description} "
            f"| {'yes' if language.code in trained else 'no'} | {found.rejected} "
            f"| {found.trusted:.0%} | {found.auc:.2f} |",
            flush=True,
        )
        if (code := language.code.partition("-")[0]) in MOST_SPOKEN:
            short[code] = not found.meet_targets
    print(
        f"\nOf the {len(short)} most spoken, these miss a target [none rejected, 95%, 0.95]:",
        " ".join(code for code in short if short[code]) or "none",
    )


def speed(model: list, clips: dict[str, list[Clip]]) -> None:
    """The whole command on one recording of an hour, made by repeating a language's clips.

    A repeated word is pronounced only once, so a real hour costs its front end somewhat more.
    """
    rates = {}
    for locale in "en_us", "fr_fr", "cmn_hans_cn":
        samples = np.concatenate([Audio.open(clip.path).read(RATE) for clip in clips[locale]])
        repeats = round(3600 * RATE / len(samples))
        with tempfile.TemporaryDirectory() as scratch:
            (corpus := Path(scratch) / "corpus").mkdir()
            soundfile.write(corpus / "hour.flac", np.tile(samples, repeats), RATE)
            text = "\n".join([clip.text for clip in clips[locale]] * repeats)
            (corpus / "hour.txt").write_text(text, "utf-8")
            outs = [Path(scratch) / name for name in "abc"]
            costs = [run(*ALIGNCLI, "align", corpus, x, "--language", locale, *model) for x in outs]
            if not any(outs[0].glob("*.TextGrid")):
                sys.exit(f"the hour of {locale} was not aligned")
        rate = rates[locale] = repeats * len(samples) / RATE / min(costs).seconds
        print(
            f"{locale}: {rate:.0f} times real time, {rate / rates['en_us']:.2f} of English [0.67]"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in "model", "voxangeles", "emodb", "fleurs":
        parser.add_argument(f"--{name}", type=Path)
    parser.add_argument("--languages", nargs="+", help="FLEURS's, by code; by default, all")
    parser.add_argument("--speed", action="store_true", help="time FLEURS, in place of the table")
    options = parser.parse_args()
    model = ["--model", options.model] if options.model else []
    if options.voxangeles:
        voxangeles(options.voxangeles, model)
    if options.emodb:
        emodb(options.emodb, model)
    if options.fleurs and options.speed:
        speed(model, read_fleurs(options.fleurs))
    elif options.fleurs:
        wanted = {code.partition("-")[0] for code in options.languages or ()}
        chosen = {
            locale: clips
            for locale, clips in read_fleurs(options.fleurs).items()
            if not wanted or find_language(locale).code.partition("-")[0] in wanted
        }
        fleurs(Aligner.load(options.model), chosen)


if __name__ == "__main__":
    main()
