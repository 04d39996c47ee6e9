"""The figures in docs/resynth.md. Needs `pip install pystoi pesq jiwer praat-parselmouth`.

    python benchmarks/resynth.py speed LibriSpeech/test-clean [--minutes 60]
    python benchmarks/resynth.py mel|words|voice LibriSpeech/test-clean
    python benchmarks/resynth.py swapped

Without a corpus, it takes the TIMIT sample. The targets are STOI 0.93 from mel, in less time than
Griffin-Lim; at most 25% word errors from alignment; and 40 of 80 swapped words recognised as
written.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import soundfile
from measuring import ALIGNCLI, TIMIT, harder_cases, run

from aligncli.corpus import Audio, Recording, Utterance, read_corpus

RATE, VOCODERS = 16000, ("bundled", "griffin-lim")
RECOGNISER = "facebook/wav2vec2-base-960h"


def utterances(corpus: Path, per_speaker: int | None = None) -> list[Utterance]:
    speakers = defaultdict(list)
    for recording in read_corpus(corpus):
        if isinstance(recording, Recording):
            speakers[recording.utterances[0].speaker] += recording.utterances
    return [utterance for said in speakers.values() for utterance in said[:per_speaker]]


def resynthesised(chosen: list[Utterance], *options: str) -> list[np.ndarray]:
    with TemporaryDirectory() as folder:
        rows = (
            {"id": str(n), "audio_filepath": str(u.audio_path.resolve()), "text": u.text}
            for n, u in enumerate(chosen)
        )
        manifest = Path(folder, "manifest.jsonl")
        manifest.write_text("\n".join(map(json.dumps, rows)))
        run(*ALIGNCLI, "resynth", manifest, Path(folder, "out"), *options)
        return [Audio.open(f"{folder}/out/{n}.wav").read(RATE) for n in range(len(chosen))]


def speed(args: argparse.Namespace) -> Iterator[str]:
    with TemporaryDirectory() as folder:
        path, texts = Path(folder, "long.wav"), []
        with soundfile.SoundFile(path, "w", RATE, 1) as file:
            for utterance in cycle(utterances(args.corpus)):
                file.write(utterance.open_audio().read(RATE))
                texts.append(str(utterance.text))
                if file.frames >= 60 * args.minutes * RATE:
                    break
        path.with_suffix(".txt").write_text(" ".join(texts))
        for source in ("mel", "alignment"):
            for vocoder in VOCODERS:
                out = Path(folder, f"{source}-{vocoder}")
                cost = run(*ALIGNCLI, "resynth", path, out, "--from", source, "--vocoder", vocoder)
                pace = soundfile.info(out / path.name).duration / cost.seconds
                yield f"from {source}, {vocoder}: {pace:.0f}x real time, {cost}"


def mel(args: argparse.Namespace) -> Iterator[str]:
    from pesq import pesq
    from pystoi import stoi

    from aligncli.threads import one_torch_thread
    from aligncli.vocoder.resynthesis import Resynthesiser
    from aligncli.vocoder.vocoders import SourceFilter

    class Excitation(SourceFilter):
        def render(self, mel, noise, excitation):
            return 0.05 * excitation  # at about the level of speech

    chosen = [u.open_audio().read(RATE) for u in utterances(args.corpus, args.per_speaker)]
    systems = {name: Resynthesiser.load(name) for name in VOCODERS}
    systems["bundled, generator off"] = Resynthesiser(Excitation.load())
    for name, system in systems.items():
        with one_torch_thread():
            started = process_time()
            made = [np.concatenate(list(system.speak(Audio.from_samples(x, RATE)))) for x in chosen]
            pace = sum(map(len, chosen)) / RATE / (process_time() - started)
        pairs = zip(chosen, (samples[:, 0] for samples in made), strict=True)
        scores = np.mean([(stoi(x, y, RATE), pesq(RATE, x, y, "wb")) for x, y in pairs], 0)
        yield "{}: STOI {:.3f}, PESQ {:.2f}, {:.0f}x real time on a core".format(
            name, *scores, pace
        )


def voice(args: argparse.Namespace) -> Iterator[str]:
    from parselmouth import Sound

    def measure(samples: np.ndarray) -> tuple[float, float]:
        """The median pitch in semitones, and the median harmonics-to-noise ratio in dB."""
        sound = Sound(samples.astype(float), RATE)
        hertz, ratios = sound.to_pitch().selected_array["frequency"], sound.to_harmonicity().values
        return 12 * np.log2(np.median(hertz[hertz > 0])), np.median(ratios[ratios > 0])

    chosen = utterances(args.corpus, args.per_speaker)
    real, ratios = np.transpose([measure(u.open_audio().read(RATE)) for u in chosen])
    yield f"the recordings: harmonics {ratios.mean():.1f} dB over noise"
    for vocoder in VOCODERS:
        made, ratios = np.transpose(
            [measure(x) for x in resynthesised(chosen, "--vocoder", vocoder)]
        )
        gap = np.median(abs(made - real))
        yield f"{vocoder}: harmonics {ratios.mean():.1f} dB over noise, {gap:.2f} semitones off"


def split(text: object) -> list[str]:
    return re.findall(r"[a-z']+", str(text).lower())


def recogniser() -> Callable[[np.ndarray], list[str]]:
    from transformers import Wav2Vec2ForCTC, Wav2Vec2Processor

    processor = Wav2Vec2Processor.from_pretrained(RECOGNISER)
    model = Wav2Vec2ForCTC.from_pretrained(RECOGNISER).requires_grad_(False)

    def transcribe(samples: np.ndarray) -> list[str]:
        logits = model(**processor(samples, sampling_rate=RATE, return_tensors="pt")).logits
        return split(processor.decode(logits[0].argmax(-1)))

    return transcribe


def transcribed(chosen: list[Utterance]) -> Iterator[tuple[str, list[list[str]]]]:
    transcribe = recogniser()
    yield "the recordings", [transcribe(u.open_audio().read(RATE)) for u in chosen]
    for vocoder in VOCODERS:
        yield vocoder, list(map(transcribe, resynthesised(chosen, "--vocoder", vocoder)))


def words(args: argparse.Namespace) -> Iterator[str]:
    from jiwer import wer

    chosen = utterances(args.corpus, args.per_speaker)
    said = [split(utterance.text) for utterance in chosen]
    for name, guesses in transcribed(chosen):
        rate = wer([" ".join(s) for s in said], [" ".join(g) for g in guesses])
        yield f"{name}: {rate:.1%} errors in {sum(map(len, said))} words"


def swapped(args: argparse.Namespace) -> Iterator[str]:
    truth = {utterance.id: utterance.text for utterance in utterances(TIMIT / "corpus")}
    with TemporaryDirectory() as folder:
        chosen = utterances(harder_cases(Path(folder)) / "swapped" / "corpus")
        results = list(transcribed(chosen))
    for name, guesses in results:
        as_written = as_said = 0
        for utterance, guess in zip(chosen, guesses, strict=True):
            written, said = Counter(split(utterance.text)), Counter(split(truth[utterance.id]))
            extra = Counter(guess) - (written & said)
            as_written += bool(extra & (written - said))
            as_said += bool(extra & (said - written))
        yield f"{name}: of {len(chosen)}, {as_written} heard as written and {as_said} as said"


if __name__ == "__main__":
    modes = {mode.__name__: mode for mode in (speed, mel, words, voice, swapped)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("mode", choices=modes)
    parser.add_argument("corpus", type=Path, nargs="?", default=TIMIT / "corpus")
    parser.add_argument("--minutes", type=float, default=8, help="of audio, for speed")
    parser.add_argument("--per-speaker", type=int, default=1, help="utterances to measure")
    args = parser.parse_args()
    for line in modes[args.mode](args):
        print(line, flush=True)
