"""Synthetic speech whose boundaries are known exactly, from Festival's voices.

    python examples/festival_speech.py VOICE SENTENCES.txt OUT

writes OUT/corpus (audio and transcripts) and OUT/reference (TextGrids). It needs Debian's
`festival` and the voice's package, such as `festvox-kallpc16k` for `kal_diphone`.
"""

import re
import subprocess
import sys
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from praatio import textgrid

FESTIVAL_PAUSES = {"pau", "#", "##"}
TO_ARPABET = {"ax": "ah", "axr": "er"}
SAY = """
(define (say number stretch text)
  (Parameter.set 'Duration_Stretch stretch)
  (set! utterance (utt.synth (eval (list 'Utterance 'Text text))))
  (utt.save.wave utterance (format nil "%d.wav" number) 'riff)
  (mapcar
    (lambda (segment)
      (format t "segment %d %s %f %s %s\\n" number (item.name segment) (item.feat segment "end")
        (item.feat segment "R:SylStructure.parent.parent.R:Token.parent.id")
        (item.feat segment "R:SylStructure.parent.parent.R:Token.parent.name")))
    (utt.relation.items utterance 'Segment)))
"""


def synthesise(voice: str, sentences: list[str], out: Path, seed: int = 0) -> None:
    """Each sentence at a rate of its own."""
    stretches = np.random.default_rng(seed).uniform(0.85, 1.25, len(sentences))
    plain = [re.sub(r'["\\]', "", sentence) for sentence in sentences]
    calls = [f'(say {n} {stretches[n]:.2f} "{text}")' for n, text in enumerate(plain)]
    for folder in "corpus", "reference":
        (out / folder / voice).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        script = "\n".join([f"(voice_{voice})", SAY, *calls]).encode("latin-1")
        printed = subprocess.run(
            ["festival", "--pipe"], input=script, cwd=scratch, check=True, stdout=subprocess.PIPE
        ).stdout.decode("latin-1")
        rows = [line.split()[1:] for line in printed.splitlines() if line.startswith("segment ")]
        for number, segments in groupby(rows, lambda row: row[0]):
            samples, rate = soundfile.read(f"{scratch}/{number}.wav")
            name = f"{voice}/{int(number):04}"
            soundfile.write(out / "corpus" / f"{name}.flac", samples, rate)
            (out / "corpus" / f"{name}.txt").write_text(plain[int(number)] + "\n", "utf-8")
            grid = _textgrid(list(segments), len(samples) / rate)
            grid.save(str(out / "reference" / f"{name}.TextGrid"), "long_textgrid", True)


def _textgrid(segments: list[list[str]], duration: float) -> textgrid.Textgrid:
    starts = [0.0, *(float(row[2]) for row in segments)]
    spoken = [
        (start, float(end), TO_ARPABET.get(phone, phone).upper(), token, word)
        for start, (_, phone, end, token, word) in zip(starts, segments, strict=False)
        if phone not in FESTIVAL_PAUSES and start < float(end) <= duration
    ]
    # A sound that the voice inserts, such as an r after a vowel, has no word of its own.
    tokens = groupby((row for row in spoken if row[3] != "0"), lambda row: row[3])
    words = [(rows[0][0], rows[-1][1], rows[0][4]) for rows in (list(g) for _, g in tokens)]
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("words", words, 0, duration))
    grid.addTier(textgrid.IntervalTier("phones", [row[:3] for row in spoken], 0, duration))
    return grid


if __name__ == "__main__":
    voice, sentences, out = sys.argv[1:]
    synthesise(voice, Path(sentences).read_text("utf-8").splitlines(), Path(out))
