"""Whether re-timing subtitles is as fast as aligning their plain text, and how well it does.

    python benchmarks/subtitles.py LIBRISPEECH [--minutes 60] [--rounds 3]

LibriSpeech's utterances are joined into one recording. Its subtitles have a cue for every ten
words, and a sound's cue for every tenth utterance. They are two minutes late, and timed for
23.976 frames a second where the audio has 25. The right times are those of each utterance
aligned on its own.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pysubs2
import soundfile
from measuring import ALIGNCLI, run

from aligncli import Aligner
from aligncli.corpus import Recording, read_corpus

RATE, WORDS_A_CUE, GAP = 16000, 10, 1.0


def build(librispeech: Path, folder: Path, minutes: float) -> list[float | None]:
    """Writes the recording and both transcripts. Gives each cue's start, or None for a sound."""
    aligner, cues, starts, now = Aligner.load(), pysubs2.SSAFile(), [], 0.0

    def add(start: float, end: float, text: str, spoken: bool) -> None:
        times = (round(1000 * (120 + time * 25 / 23.976)) for time in (start, end))
        cues.append(pysubs2.SSAEvent(*times, text))
        starts.append(start if spoken else None)

    recordings = (x for x in read_corpus(librispeech) if isinstance(x, Recording))
    with soundfile.SoundFile(folder / "talk.flac", "w", RATE, 1) as file:
        for number, (utterance,) in enumerate(x.utterances for x in recordings):
            audio = utterance.open_audio()
            words = [x for x in aligner.align(audio, utterance.text).words if x.span and x.phones]
            for at in range(0, len(words), WORDS_A_CUE):
                own = words[at : at + WORDS_A_CUE]
                text = " ".join(word.word.lower() for word in own)
                add(now + own[0].start, now + own[-1].end, text, True)
            file.write(np.pad(audio.read(RATE), (0, round(GAP * RATE))))
            now += audio.duration + GAP
            if number % 10 == 9:
                add(now - GAP, now, "[door slams]", False)
            if now >= minutes * 60:
                break
    cues.save(folder / "late.srt")
    (folder / "plain.txt").write_text("\n".join(cue.text for cue in cues))
    return starts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("librispeech", type=Path)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        starts = build(options.librispeech, folder, options.minutes)
        seconds: dict[str, list[float]] = {"plain.txt": [], "late.srt": []}
        for number in range(options.rounds):
            for transcript, taken in seconds.items():
                files = folder / "talk.flac", folder / f"{transcript}.{number}"
                given = "--transcript", folder / transcript, "-f", "srt"
                taken.append(run(*ALIGNCLI, "align", *files, *given).seconds)
        cues = pysubs2.load(folder / "late.srt.0" / "talk.srt")
    for transcript, taken in seconds.items():
        print(f"{transcript}: {min(taken):.2f} s at best")
    pairs = zip(cues, starts, strict=True)
    errors = np.array([abs(cue.start / 1000 - start) for cue, start in pairs if start is not None])
    print(f"{len(errors)} cues with speech: {np.mean(errors <= 0.1):.1%} start within 100 ms")


if __name__ == "__main__":
    main()
