"""Alignments with planted times, for testing what comes after the aligner."""

import os
import random
import re
import signal
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import soundfile

from aligncli.alignment import AlignedWord, Alignment, Phone
from aligncli.corpus import Audio, Recording, Utterance
from aligncli.errors import InputError
from aligncli.outputs.aligned import AlignedRecording, AlignedUtterance

AWKWARD = [
    '"',
    '""',
    "\t",
    "\n",
    "\r\n",
    "\0",
    "\u2028",
    "-->",
    "<b>",
    "=1",
    ",",
    ";",
    "é",
    "語",
    "😀",
]


def word(spelling, span, *phones, confidence=0.9, guessed=False):
    """Phones are given as label, start, label, start, ..., end. No span: it is untranscribed."""
    labels, edges = phones[:-1:2], [*phones[1::2], *phones[-1:]]
    phones = (Phone(x, *edges[at : at + 2], 1.5, confidence) for at, x in enumerate(labels))
    index, distance = span and span[0], 1.5 if labels else None
    confidence = confidence if labels and span else 0.0
    return AlignedWord(spelling, index, span, tuple(phones), distance, confidence, guessed)


def utterance(text, words, seconds, rate=16000, id="a", **fields):
    audio = Audio.from_samples(np.zeros(round(seconds * rate), np.float32), rate)
    alignment = Alignment(tuple(words), audio.duration)
    return AlignedUtterance(Utterance(id, Path("a.wav"), text, **fields), audio, alignment)


def recording(*utterances, seconds=None, **fields):
    record = Recording("a", Path("a.wav"), tuple(x.utterance for x in utterances), **fields)
    return AlignedRecording(record, seconds or utterances[0].audio.duration, utterances)


def evenly(text, seconds):
    """Each word has a phone for each letter, and a pause after it. `never` is left unspoken."""
    found = list(re.finditer(r"\w+(?:['-]\w+)*", text))
    step, words = seconds / (len(found) + 0.5), []
    for at, match in enumerate(found):
        letters, start = match[0].upper() * (match[0] != "never"), (at + 0.5) * step
        edges = np.linspace(start, start + 0.75 * step, len(letters) + 1).tolist()
        confidence = 0.0 if not letters else 0.2 if match[0] == "wrong" else 0.9
        phones = tuple(Phone(x, *edges[k : k + 2], 1.5, confidence) for k, x in enumerate(letters))
        distance, guessed = 1.5 if phones else None, match[0].startswith("zz")
        words.append(AlignedWord(match[0], at, match.span(), phones, distance, confidence, guessed))
    return words


def at_random(seed, **fields):
    """Any text, with phones from 3 ms up, pauses, unspoken words and untranscribed speech."""
    rng, text, words = random.Random(seed), "", []
    time = rng.choice([0, rng.random()])
    for at in range(rng.randint(1, 12)):
        spelling = "w" + "".join(rng.choices([*AWKWARD, *"abcdefgh"], k=rng.randint(0, 3))) + "d"
        span, phones = (len(text), len(text) + len(spelling)), []
        kind = "spoken" if at == 0 else rng.choice(["spoken"] * 4 + ["unspoken", "extra"])
        if kind != "unspoken":
            time += rng.choice([0, 0, 0.02, rng.random()]) * (at > 0)
            for _ in range(rng.randint(1, 5)):
                phones += [rng.choice(["AH0", "T", 'ʃ"']), time]
                time += rng.choice([0.003, 0.01, 0.05 + rng.random() / 5])
            phones.append(time)
        if kind == "extra":
            words.append(word("<unk>", None, *phones))
        else:
            words.append(word(spelling, span, *phones, confidence=rng.random()))
            text += spelling + rng.choice([" ", ". ", "\n\n", " --> ", ", “"])
    rate = rng.choice([8000, 16000, 22050, 44100, 48000])
    seconds = (int((time + rng.choice([0, 0.6])) * rate) + 1) / rate
    return utterance(text, words, seconds, rate, **fields)


class EvenAligner:
    """Stands in for the Aligner where the subject is the run, so that failures can be planted."""

    device, fingerprint, threads = SimpleNamespace(type="cpu"), "even", 1

    def __init__(self, log):
        self.log, self.languages = log, []

    def align_batch(self, items):
        self.languages += [language for _, _, *given in items for language in given]
        return [self._align(audio, text) for audio, text, *_ in items]

    def attention(self, audio, phones, language=None):
        return np.full((round(audio.duration * 100), len(phones)), 1 / len(phones), np.float32)

    def calls(self):
        """The text, process and threads of each call since the last time of asking."""
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        self.log.unlink(missing_ok=True)
        return [line.split("|") for line in lines]

    def _align(self, audio, text):
        with self.log.open("a") as log:
            log.write(f"{text[:40]!a}|{os.getpid()}|{self.threads}\n")
        if "crash" in text:
            os.kill(os.getpid(), signal.SIGKILL)
        if "bug" in text:
            raise ZeroDivisionError("planted")
        if "foreign" in text:
            return InputError("the transcript does not match the audio")
        return Alignment(tuple(evenly(text, audio.duration)), audio.duration)


def write_corpus(folder, texts, seconds=2.0):
    for id, text in texts.items():
        path = folder / f"{id}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, 0.3 * np.sin(np.arange(round(seconds * 8000)) / 3), 8000)
        path.with_suffix(".txt").write_text(text, "utf-8")
    return folder


def contents(folder):
    """Every file but the journal, hidden ones included."""
    paths = (path for path in folder.rglob("*") if ".aligncli" not in path.parts)
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.is_file()
    }
