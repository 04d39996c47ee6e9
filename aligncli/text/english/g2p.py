"""Guesses English pronunciations with g2p-en's trained network, a GRU encoder and decoder.

Importing g2p_en would download NLTK data, so only its weights are read.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from aligncli.text.english.cmudict import package_file
from aligncli.text.ipa import ARPABET
from aligncli.text.word import Pronunciation

# The network's vocabularies. It has one phone, an unstressed "UW", that CMUdict lacks.
END_OF_WORD, FIRST_LETTER = 2, 3
START, END, FIRST_PHONE = 2, 3, 4
PHONES = [phone if phone != "UW" else "UW0" for phone in sorted([*ARPABET, "UW"])]
MAX_PHONES = 32
BATCH = 512


class Gru(NamedTuple):
    inputs: np.ndarray  # [symbols, 3 * width]: each embedding, already through the input layer
    weight: np.ndarray  # [width, 3 * width]
    bias: np.ndarray

    def step(self, symbols: np.ndarray, state: np.ndarray) -> np.ndarray:
        width = state.shape[1]
        fed, carried = self.inputs[symbols], state @ self.weight + self.bias
        gates = 0.5 + 0.5 * np.tanh(0.5 * (fed[:, : 2 * width] + carried[:, : 2 * width]))
        new = np.tanh(fed[:, 2 * width :] + gates[:, :width] * carried[:, 2 * width :])
        return new + gates[:, width:] * (state - new)


@cache
def _network() -> tuple[Gru, Gru, np.ndarray, np.ndarray]:
    with np.load(package_file("g2p_en", "checkpoint20.npz")) as saved:
        encoder, decoder = (
            Gru(
                saved[f"{part}_emb"] @ saved[f"{part}_w_ih"].T + saved[f"{part}_b_ih"],
                np.ascontiguousarray(saved[f"{part}_w_hh"].T),
                saved[f"{part}_b_hh"],
            )
            for part in ("enc", "dec")
        )
        return encoder, decoder, saved["fc_w"].T, saved["fc_b"]


def guess(words: Sequence[str]) -> dict[str, Pronunciation]:
    """A pronunciation, never empty, for each word of the letters a to z."""
    longest_first = sorted(set(words), key=lambda word: (-len(word), word))
    guesses: dict[str, Pronunciation] = {}
    for at in range(0, len(longest_first), BATCH):
        batch = longest_first[at : at + BATCH]
        guesses.update(zip(batch, _decode(_encode(batch)), strict=True))
    return guesses


def _encode(longest_first: list[str]) -> np.ndarray:
    encoder = _network()[0]
    spelt = [[ord(c) - ord("a") + FIRST_LETTER for c in w] + [END_OF_WORD] for w in longest_first]
    state = np.zeros((len(spelt), len(encoder.weight)), np.float32)
    for at in range(len(spelt[0])):
        letters = np.array([word[at] for word in spelt if at < len(word)])
        state[: len(letters)] = encoder.step(letters, state[: len(letters)])
    return state


def _decode(state: np.ndarray) -> list[Pronunciation]:
    _, decoder, weight, bias = _network()
    phones: list[list[str]] = [[] for _ in state]
    unfinished, symbols = np.arange(len(state)), np.full(len(state), START)
    for at in range(MAX_PHONES):
        state = decoder.step(symbols, state)
        allowed = END if at else FIRST_PHONE
        symbols = (state @ weight + bias)[:, allowed:].argmax(axis=1) + allowed
        going = symbols != END
        unfinished, symbols, state = unfinished[going], symbols[going], state[going]
        if not len(unfinished):
            break
        for word, symbol in zip(unfinished.tolist(), symbols.tolist(), strict=True):
            phones[word].append(PHONES[symbol - FIRST_PHONE])
    return [tuple(word) for word in phones]
