"""A TTS front end's own tokens, in which a word is a run of phones."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

import regex

from aligncli.text.phones import NOISES, PAUSES

Kind = Literal["phone", "noise", "gap"]

# Spaces, punctuation, stress or length marks on their own, and the likes of <blank> and <sos/eos>.
_NO_SOUND = regex.compile(r"[\s\p{P}\p{M}\p{N}\p{C}\p{Sk}\p{Sm}ˈˌːˑ^$]*|<[^<>]+>|\[[A-Z]+\]|#\d")
_KALDI_POSITION = regex.compile(r"(?<=.)_[BIES]$")


def bare_token(token: str) -> str:
    """Tacotron's and FastSpeech2's front ends write ARPAbet as @AH0."""
    return _KALDI_POSITION.sub("", regex.sub(r"^@(?=[A-Z]+\d?$|sp$|spn$|sil$)", "", token))


def token_runs(
    tokens: Sequence[str], phones: frozenset[str]
) -> Iterator[tuple[tuple[int, int], tuple[str, ...]]]:
    """Each word's span and phones. A noise has none. `phones` are those that the model has."""
    bare = {token: token if token in phones else bare_token(token) for token in set(tokens)}
    kinds = {token: "phone" if name in phones else _kind(name) for token, name in bare.items()}
    at = 0
    for kind, group in groupby(tokens, kinds.__getitem__):
        run = tuple(bare[token] for token in group)
        if kind == "phone":
            yield (at, at + len(run)), run
        elif kind == "noise":
            yield from (((each, each + 1), ()) for each in range(at, at + len(run)))
        at += len(run)


def _kind(token: str) -> Kind:
    if token.lower() in NOISES:
        return "noise"
    return "gap" if token.lower() in PAUSES or _NO_SOUND.fullmatch(token) else "phone"
