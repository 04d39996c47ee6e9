"""Reads a corpus into examples. What cannot be used is skipped, and listed with its cause."""

from collections.abc import Iterable, Iterator, Sequence

import torch

from aligncli.acoustic.hearing import blocks
from aligncli.acoustic.inventory import Inventory
from aligncli.acoustic.mels import SAMPLE_RATE, STEPS_PER_FRAME
from aligncli.corpus import Failure, Utterance
from aligncli.errors import InputError
from aligncli.matching.graph import check_fit
from aligncli.text import Lexicon
from aligncli.threads import ordered_map
from aligncli.training.examples import Example, Examples

MARGIN = 2  # frames, enough for the window of the mels


def collect_phones(utterances: Iterable[Utterance], lexicon: Lexicon) -> set[str]:
    phones: set[str] = set()
    for utterance in utterances:
        try:
            words = lexicon.words(utterance.text)
        except InputError:  # `prepare` will list it
            continue
        phones.update(*(variant for word in words for variant in word.pronunciations))
    return phones


def prepare(
    utterances: Sequence[Utterance],
    lexicon: Lexicon,
    inventory: Inventory,
    examples: Examples,
    threads: int,
) -> Iterator[int | Failure]:
    """Store each utterance as the example of its number, and yield its frames."""

    def store(item: tuple[int, Utterance]) -> int | Failure:
        number, utterance = item
        if number in examples:
            return examples[number].frames
        try:
            words = [
                inventory.number(word.pronunciations) for word in lexicon.words(utterance.text)
            ]
            audio = utterance.open_audio()
            check_fit(words, audio.duration)
            if not any(words):
                raise InputError("none of its words has a pronunciation")
            frames = examples.write_mels(number, _mels(audio.blocks(SAMPLE_RATE)))
        except InputError as error:
            return Failure(utterance.id, str(error))
        examples[number] = Example(utterance.id, number, 0, frames, words)
        return frames

    return ordered_map(store, enumerate(utterances), threads)


def _mels(chunks: Iterator) -> Iterator[torch.Tensor]:
    for block in blocks(chunks, MARGIN):
        mels, _ = block.mels()
        yield mels.unflatten(0, (-1, STEPS_PER_FRAME))[block.own]
