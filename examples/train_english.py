"""The recipe of the bundled English model.

    python examples/train_english.py aligncli/pretrained/english.safetensors CORPUS...

Give it the corpora that the model card lists, each in its own layout. LibriSpeech's test-clean is
for measuring, and must stay out.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from aligncli.cli.learning import stages
from aligncli.corpus import Failure, Recording, Utterance, read_corpus
from aligncli.training.train import train
from aligncli.training.workshop import Settings

EFFORT = 3


def read_an4(root: Path) -> Iterator[Recording]:
    """CMU AN4, whose transcripts are lines of `<s> WORDS </s> (id)`. Single letters are spelt."""
    audio = {path.stem: path for path in root.rglob("*.wav")}
    for path in sorted(root.glob("etc/*.transcription")):
        for line in path.read_text().splitlines():
            *words, name = re.sub(r"</?s>|[()]", "", line).split()
            text = " ".join(f"{word}." if len(word) == 1 else word.lower() for word in words)
            yield Recording(name, audio[name], (Utterance(name, audio[name], text),))


def read(root: Path) -> Iterator[Recording | Failure]:
    return read_an4(root) if any(root.glob("etc/*.transcription")) else read_corpus(root)


if __name__ == "__main__":
    out, *corpora = map(Path, sys.argv[1:])
    with stages(quiet=False) as report:
        inputs = (item for root in corpora for item in read(root))
        trained = train(inputs, out, settings=Settings(effort=EFFORT, report=report))
    print(f"{trained.hours:.1f} h; {len(trained.left_out)} utterances left out")
