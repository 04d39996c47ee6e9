"""Long recordings, imperfect transcripts and confidence.

    python benchmarks/robustness.py [--seeds 3] [--librispeech TEST_CLEAN] [--model FILE]

Each line ends with its target in brackets. `speed.py` times the long recordings.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from measuring import SHARED, TIMIT, harder_cases
from scipy.stats import mannwhitneyu

from aligncli import Aligner, InputError
from aligncli.corpus import Audio, read_corpus, read_textgrid
from aligncli.evaluation import phone_boundaries

SHORT_WORDS = ["a", "the", "of", "to", "in", "and", "it", "is", "that", "so"]


def utterances(corpus):
    return [u for recording in read_corpus(corpus) for u in recording.utterances]


def align(aligner, spoken, texts=None):
    texts = texts or [u.text for u in spoken]
    return aligner.align_batch(zip((u.open_audio() for u in spoken), texts, strict=True))


def written(alignment):
    return [word for word in alignment.words if word.index is not None]


def tier(case, utterance, name):
    return read_textgrid(case / "reference" / f"{utterance.id}.TextGrid").getTier(name).entries


def phone_error(aligner, case):
    spoken = utterances(case / "corpus")
    results = align(aligner, spoken)
    pairs = zip(spoken, results, strict=True)
    errors = [
        b.error for u, a in pairs for b in phone_boundaries(tier(case, u, "phones"), a.phones)
    ]
    covered = np.mean([bool(word.phones) for result in results for word in written(result)])
    return 1000 * np.abs(errors).mean(), covered


def hour(aligner, case):
    (error, covered), (alone, _) = phone_error(aligner, case), phone_error(aligner, TIMIT)
    print(f"hour: phones {error:.1f} ms, one by one {alone:.1f} ms [within 1 ms]")
    print(f"hour: {covered:.2%} of words covered [99.5%]")


def loose(aligner, case):
    unspoken = json.loads((case / "unspoken.json").read_text())
    near, covered, reported, labelled = [], [], [], []
    spoken = utterances(case / "corpus")
    for utterance, result in zip(spoken, align(aligner, spoken), strict=True):
        words, never = written(result), set(unspoken[utterance.id])
        reported += [not words[index].phones for index in never]
        said = [word for word in words if word.index not in never]
        for word, (start, end, _) in zip(said, tier(case, utterance, "words"), strict=True):
            covered.append(bool(word.phones))
            near += (
                [abs(word.start - start) <= 0.1, abs(word.end - end) <= 0.1] if word.phones else []
            )
        noise = np.zeros(round(result.duration * 100) + 1, bool)
        for word in result.untranscribed:
            noise[round(word.start * 100) : round(word.end * 100)] = True
        for start, end, _ in tier(case, utterance, "untranscribed"):
            labelled += list(noise[round(start * 100) : round(end * 100)])
    print(
        f"loose: {np.mean(near):.1%} of word edges within 100 ms [96%], "
        f"{np.mean(covered):.1%} of spoken words covered [98%], "
        f"{np.mean(reported):.1%} of unspoken words reported [90%], "
        f"{np.mean(labelled):.1%} of untranscribed speech is spn [80%]"
    )


def swapped(aligner, case):
    planted, spoken = json.loads((case / "swapped.json").read_text()), utterances(case / "corpus")
    wrong, others, placed = [], [], []
    for utterance, result in zip(spoken, align(aligner, spoken), strict=True):
        words = [] if isinstance(result, InputError) else written(result)
        wrong.append(words[planted[utterance.id]].confidence if words else 0)
        placed.append(bool(words and words[planted[utterance.id]].phones))
        others += [word.confidence for word in words if word.index != planted[utterance.id]]
    auc = mannwhitneyu(others, wrong).statistic / len(others) / len(wrong)
    print(
        f"swapped: AUC {auc:.4f} [0.99], {np.mean(np.less(wrong, 0.5)):.1%} below 0.5 [80%], "
        f"{np.mean(placed):.1%} keep their place"
    )


def planted(aligner, seed):
    """One short word dropped from, or added to, each transcript; or another sentence's text."""
    rng, spoken = np.random.default_rng(seed), utterances(TIMIT / "corpus")
    edits = {"dropped short word": [], "added short word": [], "foreign transcript": []}
    for utterance in spoken:
        words = utterance.text.split()
        if short := [at for at, word in enumerate(words) if len(word) <= 3]:
            at = rng.choice(short)
            edits["dropped short word"].append((utterance, words[:at] + words[at + 1 :]))
        at = rng.integers(len(words) + 1)
        edits["added short word"].append(
            (utterance, [*words[:at], rng.choice(SHORT_WORDS), *words[at:]])
        )
        other = rng.choice([u.text for u in spoken if u.text != utterance.text])
        edits["foreign transcript"].append((utterance, other.split()))
    for name, cases in edits.items():
        results = align(aligner, [u for u, _ in cases], [" ".join(words) for _, words in cases])
        failed = np.mean([isinstance(result, InputError) for result in results])
        doubtful = np.mean([getattr(result, "status", "") == "doubtful" for result in results])
        print(f"{name}: {doubtful:.1%} doubtful, {failed:.1%} failed")


def correct(aligner, name, corpus, every=1):
    spoken = utterances(corpus)[::every]
    results = [result for result in align(aligner, spoken) if not isinstance(result, InputError)]
    words = [word for result in results for word in written(result)]
    print(
        f"{name}: {np.mean([not word.phones for word in words]):.2%} of words skipped [1%], "
        f"{np.mean([word.confidence < 0.5 for word in words]):.2%} below 0.5 [2%]; "
        f"{np.mean([result.status == 'doubtful' for result in results]):.1%} of files doubtful, "
        f"{len(spoken) - len(results)} failed"
    )


def chapters(aligner, corpus, count=8):
    shifts = []
    for folder in sorted(corpus.glob("*/*/"))[::10][:count]:
        spoken = utterances(folder)
        parts = [utterance.open_audio().read(16000) for utterance in spoken]
        joined = Audio.from_samples(np.concatenate(parts), 16000)
        whole = iter(written(aligner.align(joined, " ".join(u.text for u in spoken))))
        offsets = np.cumsum([0, *map(len, parts)]) / 16000
        for offset, result in zip(offsets, align(aligner, spoken), strict=False):
            for one, other in zip(written(result), whole, strict=False):
                if one.phones and other.phones:
                    shifts += [other.start - one.start - offset, other.end - one.end - offset]
                elif one.phones or other.phones:
                    shifts += [np.inf] * 2
    ms = 1000 * np.abs(shifts)
    print(
        f"chapters: word edges a median {np.median(ms):.1f} ms from those aligned singly, ", end=""
    )
    print(f"{np.mean(ms <= 20):.1%} within 20 ms, {np.mean(ms <= 100):.2%} within 100 ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--librispeech", type=Path, help="LibriSpeech's test-clean folder")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    aligner = Aligner.load(options.model)
    correct(aligner, "timit_sample", TIMIT / "corpus")
    correct(aligner, "spontaneous", SHARED / "data" / "field_files" / "spontaneous")
    for seed in range(options.seeds):
        print(f"\nseed {seed}")
        with tempfile.TemporaryDirectory() as scratch:
            cases = harder_cases(Path(scratch), seed)
            for measure in hour, loose, swapped:
                measure(aligner, cases / measure.__name__)
            planted(aligner, seed)
            for name in "noisy", "telephone":
                correct(aligner, name, cases / name / "corpus")
    if options.librispeech:
        print()
        correct(aligner, "test-clean", options.librispeech)
        chapters(aligner, options.librispeech)


if __name__ == "__main__":
    main()
