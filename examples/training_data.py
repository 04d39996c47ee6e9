"""Readers for the corpora that the bundled model's recipe trains on.

Each takes one folder, in the layout in which its makers publish it.
"""

import csv
import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from aligncli.corpus import Recording, Utterance, read_corpus

FLEURS_HELD_BACK = 5  # of each language's clips, the last, which are for measuring


def clip(path: Path, text: str, language: str, speaker: str | None = None) -> Utterance:
    return Utterance(path.stem, path, text, speaker, language=language)


def common_layout(root: Path, language: str) -> Iterator[Utterance]:
    for item in read_corpus(root):
        if isinstance(item, Recording):
            yield from (replace(utterance, language=language) for utterance in item.utterances)


def librispeech(root: Path) -> Iterator[Utterance]:
    for path in sorted(root.rglob("*.trans.txt")):
        for name, text in (line.split(" ", 1) for line in path.read_text().splitlines()):
            yield clip(path.with_name(f"{name}.flac"), text.lower(), "en", name.split("-")[0])


def common_voice(root: Path) -> Iterator[Utterance]:
    """Any number of releases and locales. English has enough validated clips to need no others."""
    audio = {path.name: path for path in root.rglob("*.mp3")}
    for table in sorted([*root.rglob("validated.tsv"), *root.rglob("other.tsv")]):
        with table.open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                if row["path"] in audio and (table.stem == "validated" or row["locale"] != "en"):
                    yield clip(audio[row["path"]], row["sentence"], row["locale"], row["client_id"])


def fleurs(root: Path) -> Iterator[Utterance]:
    """A sample, listed in clips.json with each clip's `file`, `langId` and `transcription`."""
    rows = json.loads((root / "clips.json").read_text("utf-8"))
    left = Counter(row["langId"] for row in rows)
    for row in rows:
        left[row["langId"]] -= 1
        if left[row["langId"]] >= FLEURS_HELD_BACK:
            yield clip(root / row["file"], row["transcription"], row["langId"])


def speechocean(root: Path) -> Iterator[Utterance]:
    """The `train` half only."""
    text, audio = (
        dict(line.split(None, 1) for line in (root / "train" / name).read_text().splitlines())
        for name in ("text", "wav.scp")
    )
    return (clip(root / audio[name], words.lower(), "en") for name, words in text.items())


def artikulate(root: Path) -> Iterator[Utterance]:
    for course, language in {"pl": "pl", "ba": "bn", "gr": "el", "fr": "fr"}.items():
        for phrase in ElementTree.parse(root / course / f"{course}.xml").iter("phrase"):
            path, text = root / course / phrase.findtext("soundFile", ""), phrase.findtext("text")
            if path.is_file() and text:
                yield clip(path, text, language, course)


def asterisk(root: Path) -> Iterator[Utterance]:
    """Prompts as `LANG/NAME.wav`, beside `core-sounds-LANG.txt.gz`. Tones have brackets."""
    for listing in sorted(root.glob("core-sounds-*.txt.gz")):
        language = listing.name.split(".")[0].split("-")[-1]
        for line in gzip.decompress(listing.read_bytes()).decode(errors="replace").splitlines():
            name, _, text = line.partition(": ")
            if (
                text
                and not re.search(r"[\[(<]", text)
                and (root / language / f"{name}.wav").exists()
            ):
                yield clip(root / language / f"{name}.wav", text, language, language)


def mandarin_words(root: Path) -> Iterator[Utterance]:
    paths = (path for path in sorted(root.glob("cmn-*.mp3")) if "_" not in path.stem)
    return (clip(path, path.stem.removeprefix("cmn-"), "zh", "cmn") for path in paths)


def japanese_words(root: Path) -> Iterator[Utterance]:
    """Named `WORD【READING】.ogg`."""
    for path in sorted(root.glob("*】.ogg")):
        yield clip(path, path.stem.split("【")[1][:-1], "ja", "tofugu")
