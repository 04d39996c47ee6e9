"""The recipe of the bundled aligner.

    python examples/train_aligner.py CORPORA aligncli/pretrained/aligner.safetensors

CORPORA has a folder for each name in `SOURCES`, and `sounds/` with a folder for each kind of sound
that is not speech. The model card says what they hold. LibriSpeech's test-clean must stay out.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
import training_data as data

from aligncli.cli.learning import stages
from aligncli.corpus import Recording, Utterance
from aligncli.text.languages import find_language
from aligncli.training.settings import Settings
from aligncli.training.train import train

EFFORTS = 5, 6, 1  # of a run from nothing, and of runs that each start from the model before
UNUSABLE = "km", "my"  # their pronunciations are too poor to learn from
# A reader, and the most utterances to take from one speaker: variety matters more than hours.
SOURCES = {
    "librispeech": (data.librispeech, 55),
    "common-voice": (data.common_voice, 60),
    "fleurs": (data.fleurs, None),
    "speechocean762": (data.speechocean, None),
    "artikulate": (data.artikulate, 250),
    "asterisk": (data.asterisk, 200),
    "audio-cmn": (data.mandarin_words, 500),
    "tofugu": (data.japanese_words, 500),
    "kerstin": (partial(data.common_layout, language="de"), 250),
    "nathalie": (partial(data.common_layout, language="nl"), 250),
}


def capped(utterances: Iterable[Utterance], most: int | None) -> list[Utterance]:
    by_speaker, rng = defaultdict(list), np.random.default_rng(0)
    for utterance in utterances:
        by_speaker[utterance.speaker].append(utterance)
    return [own[at] for own in by_speaker.values() for at in rng.permutation(len(own))[:most]]


def corpus(root: Path) -> list[Recording]:
    utterances = (
        u for name, (read, most) in SOURCES.items() for u in capped(read(root / name), most)
    )
    return [Recording(utterance.id, utterance.audio_path, (utterance,)) for utterance in utterances]


def sounds(root: Path) -> list[list[Path]]:
    kinds = sorted((root / "sounds").iterdir())
    return [sorted(x for x in kind.rglob("*") if x.suffix in (".ogg", ".flac")) for kind in kinds]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--efforts", type=float, nargs="+", default=EFFORTS, help="of each run")
    parser.add_argument("--base", type=Path, help="a model for the first run to start from")
    parser.add_argument(
        "--without", nargs="+", default=(), help="languages to keep out, for a trial"
    )
    options = parser.parse_args()
    without = set(map(find_language, [*UNUSABLE, *options.without]))
    inputs = [
        item
        for item in corpus(options.corpora)
        if find_language(item.utterances[0].language) not in without
    ]
    base = options.base
    for number, effort in enumerate(options.efforts, 1):
        is_last = number == len(options.efforts)
        out = options.out if is_last else options.out.with_suffix(f".{number}.safetensors")
        with stages(quiet=False) as report:
            settings = Settings(number, effort, report=report, sounds=sounds(options.corpora))
            trained, base = train(inputs, out, base=base, settings=settings), out
    unused = len(trained.failures) + len(trained.left_out)
    print(f"{trained.hours:.1f} h; {unused} of {len(inputs)} utterances were not used")
