"""A TTS front end's own tokens: ARPAbet, letters, or IPA as phones or as single characters."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

import regex

from aligncli.text.ipa.arpabet import english_phones
from aligncli.text.ipa.segments import STRESS, TIES, is_vowel
from aligncli.text.phones import NOISES, PAUSES
from aligncli.text.word import Pronunciation, Span

Kind = Literal["phone", "mark", "noise", "gap"]

# Stress, length, tone or a diacritic on its own. Kokoro's ᵊ is a vowel, and its arrows are tones.
_MARK = regex.compile(r"[[\p{M}\p{Lm}\p{N}˥-˩˞→↓↗↘]--[ᵊー々]]+", regex.VERSION1)
# Spaces, punctuation, and the likes of <blank>, <sos/eos> and the prosodic break #1.
_NO_SOUND = regex.compile(r"[\s\p{P}\p{M}\p{N}\p{C}\p{Sk}\p{Sm}ˈˌːˑ^$]*|<[^<>]+>|\[[A-Z]+\]|#\d")
_KALDI_POSITION = regex.compile(r"(?<=.)_[BIES]$")
_TWO_CHARACTERS = frozenset(["aɪ", "aʊ", "ɔɪ", "eɪ", "oʊ", "əʊ", "tʃ", "dʒ", "tɕ", "dʑ", "ʈʂ"])
_KOKORO = {"A": "eɪ", "I": "aɪ", "W": "aʊ", "Y": "ɔɪ", "O": "oʊ", "Q": "əʊ", "T": "ɾ", "ᵊ": "ə"}


class TokenWord(NamedTuple):
    span: Span
    phones: Pronunciation  # none, for a noise


class _Phone(NamedTuple):
    label: str
    tokens: tuple[int, ...]  # those that write its sound, and so not its marks


def bare_token(token: str) -> str:
    """Tacotron's and FastSpeech2's front ends write ARPAbet as @AH0, and Kaldi as AH0_B."""
    return _KALDI_POSITION.sub("", regex.sub(r"^@(?=[A-Z]+\d?$|sp$|spn$|sil$)", "", token))


def is_pause(token: str) -> bool:
    return bare_token(token).lower() in PAUSES


def token_words(tokens: Sequence[str], known: Container[str], as_ipa: bool) -> Iterator[TokenWord]:
    """A word is a run of phones and marks, with any blanks between them.

    A token in `known` is a phone, whatever it looks like. With `as_ipa`, a phone that is written
    as several tokens is put together; otherwise each token is a phone, and marks are dropped.
    """
    kinds: dict[str, Kind] = {x: "phone" if x in known else _kind(x) for x in set(tokens)}
    blank = _blank(tokens, kinds)
    places = [at for at, token in enumerate(tokens) if token != blank]
    is_kokoro = as_ipa and not all(x.isascii() for x, kind in kinds.items() if kind != "gap")
    for in_word, group in groupby(places, lambda at: kinds[tokens[at]] in ("phone", "mark")):
        run = list(group)
        if not in_word:
            yield from (TokenWord((x, x + 1), ()) for x in run if kinds[tokens[x]] == "noise")
            continue
        names = [tokens[at] if tokens[at] in known else bare_token(tokens[at]) for at in run]
        if as_ipa:
            phones = [phone.label for phone in _joined(names, is_kokoro)]
        else:
            phones = [x for at, x in zip(run, names, strict=True) if kinds[tokens[at]] == "phone"]
        if phones:
            yield TokenWord((run[0], run[-1] + 1), tuple(phones))


def phone_tokens(tokens: Sequence[str], count: int) -> list[tuple[int, ...]] | None:
    """For each of the `count` phones of one word, the places of the tokens that write it.

    Marks and blanks are in none, and a token such as "ɔːɹ" may be in two. None, if the tokens do
    not spell that many phones, as when they are a word's letters.
    """
    joined = _joined([bare_token(token) for token in tokens], is_kokoro=True)
    in_english = [phone.tokens for phone in joined for _ in english_phones(phone.label)]
    one_each: list[tuple[int, ...]] = [
        (at,) for at, token in enumerate(tokens) if _kind(token) == "phone"
    ]
    ways = [phone.tokens for phone in joined], in_english, one_each
    return next((way for way in ways if len(way) == count), None)


@lru_cache(4096)
def _kind(token: str) -> Kind:
    name = bare_token(token)
    if name.lower() in NOISES:
        return "noise"
    if _MARK.fullmatch(name):
        return "mark"
    return "gap" if name.lower() in PAUSES or _NO_SOUND.fullmatch(name) else "phone"


def _blank(tokens: Sequence[str], kinds: dict[str, Kind]) -> str | None:
    """VITS, Piper and Matcha put a blank between every two tokens, also within a word."""
    silent = Counter(x for x in tokens if kinds[x] == "gap" and not x.isspace() and not is_pause(x))
    for blank, _ in silent.most_common(1):
        inner = pairwise(tokens[1:-1])  # the start and end symbols may have no blank
        if len(tokens) > 3 and all(blank in pair for pair in inner):
            return blank
    return None


def _joined(tokens: Sequence[str], is_kokoro: bool) -> list[_Phone]:
    """One word's phones. A stress mark goes to the next vowel, and any other to the last phone."""
    phones: list[_Phone] = []
    stress = ""
    for at, token in enumerate(tokens):
        kind, last = _kind(token), phones[-1] if phones else _Phone("", ())
        if kind == "mark" and token in STRESS:
            stress = token
        elif kind == "mark" and phones:
            phones[-1] = _Phone(last.label + token, last.tokens)
        elif kind == "phone":
            name = _KOKORO.get(token, token) if is_kokoro else token
            is_pair = not stress and last.label.lstrip(STRESS) + token in _TWO_CHARACTERS
            if phones and (is_pair or last.label[-1] in TIES):
                phones[-1] = _Phone(last.label + name, (*last.tokens, at))
            elif stress and is_vowel(name):
                phones.append(_Phone(stress + name, (at,)))
                stress = ""
            else:
                phones.append(_Phone(name, (at,)))
    return phones
