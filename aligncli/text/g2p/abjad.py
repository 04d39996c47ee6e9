"""Makes pronounceable the words of scripts that leave their short vowels out."""

from itertools import combinations, islice

from aligncli.text.ipa.segments import is_vowel
from aligncli.text.word import Pronunciation

MAX_VARIANTS = 8
_MOST_GAPS = 10  # with more, there are too many choices to look through


def with_vowels(phones: Pronunciation) -> list[Pronunciation]:
    """Each way to put in [ə] so that no two consonants start the word, and no three meet."""
    shape = "".join("V" if is_vowel(phone) else "C" for phone in phones)
    if shape == "C":
        return [(*phones, "ə")]
    gaps = tuple(at for at in range(1, len(shape)) if shape[at - 1 : at + 1] == "CC")

    def is_enough(filled: tuple[int, ...]) -> bool:
        left = set(gaps) - set(filled)
        return 1 not in left and not any(at + 1 in left for at in left)

    if is_enough(()):
        return [phones]
    choices = (x for count in range(len(gaps) + 1) for x in combinations(gaps, count))
    enough = filter(is_enough, choices if len(gaps) <= _MOST_GAPS else [gaps])
    return [
        tuple(x for at, phone in enumerate(phones) for x in ("ə", phone)[at not in filled :])
        for filled in islice(enough, MAX_VARIANTS)
    ]
