"""Reads any script by its letters' usual values, for languages whose spelling no library knows.

Other scripts are first romanized by uroman. Where languages differ on a letter, each common
value is a variant, and the audio picks.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import chain, combinations, groupby, islice, product

import regex

from aligncli.text.g2p import abjad
from aligncli.text.ipa.chart import CHART
from aligncli.text.ipa.segments import split_phones
from aligncli.text.letters import in_spoken_order
from aligncli.text.word import Pronunciation, key_of

MAX_VARIANTS = 8

# Every other letter has its IPA value. "+" parts two phones, and "-" is none.
_TABLE = """
    c k tʃ ts, j dʒ j ʒ, q q k, x x ʃ k+s, y j i, ' ʔ -, ʻ ʔ -, ʼ ʔ -,
    ch tʃ x, sh ʃ, zh ʒ, kh kʰ x, gh ɣ ɡ, ph pʰ f, th tʰ θ, dh d ð, bh b, ng ŋ ŋ+ɡ, ny ɲ n+i,
    qu k+w k, ts ts, dz dz, dj dʒ, tsh tʃ, tch tʃ, sch ʃ, tsch tʃ, kp k͡p, gb ɡ͡b, ck k,
    ä ɛ, ö ø, ü y, å ɔ, ë ə e, ă ə, ơ ə, ư ɨ, ẹ ɛ, ọ ɔ, ị ɪ, ụ ʊ, ã ã, õ õ, ẽ ẽ, ĩ ĩ, ũ ũ,
    ā aː, ē eː, ī iː, ō oː, ū uː, ç s tʃ, č tʃ, ć tɕ, š ʃ, ś ɕ, ş ʃ, ș ʃ, ṣ ʃ, ž ʒ, ź ʑ, ż ʒ,
    ñ ɲ, ń ɲ n, ň ɲ, ṅ ŋ, ţ ts, ț ts, ğ ɣ, ł w ɬ, đ d, ƙ kʼ, ƴ j, þ θ, ß s, ǝ ə
"""
_VALUES = {
    letters: [tuple(value.split("+")) if value != "-" else () for value in values]
    for letters, *values in map(str.split, _TABLE.split(","))
}
_LETTERS = regex.compile("|".join(sorted(_VALUES, key=len, reverse=True)) + r"|\X")
_OTHER_SCRIPT = regex.compile(
    r"[\p{Alphabetic}--[\p{Latin}\p{Common}\p{Inherited}]][[\p{L}\p{M}ー]--[\p{Latin}]]*",
    regex.VERSION1,
)
_GLIDE_AS_VOWEL = regex.compile(r"(?<=[b-df-hj-np-tv-z])[wy](?![aeiou[^\0-\x7f]])", regex.VERSION1)
_ABJAD = regex.compile(r"[\p{Arabic}\p{Hebrew}\p{Syriac}]")


def read_letters(word: str) -> list[Pronunciation]:
    """The variants, with the commonest values first. None, if it has a digit and no letter."""
    word = unicodedata.normalize("NFC", key_of(word))
    is_latin = regex.search(r"\p{Latin}", word)  # then θ, β and χ are IPA, not Greek
    romanized = _OTHER_SCRIPT.sub(
        lambda run: run[0] if is_latin and set(run[0]) <= set(CHART) else _romanize(run[0]), word
    )
    romanized = _GLIDE_AS_VOWEL.sub(lambda x: "u" if x[0] == "w" else "i", romanized.lower())
    options: list[list[Pronunciation]] = []
    for letters, group in groupby(_LETTERS.findall(romanized.strip("'") or word)):
        values = _values(letters)
        if len(list(group)) > 1:
            values = [(*value[:-1], value[-1].rstrip("ː") + "ː") for value in values if value]
        if values:
            options.append(values)
        elif options and re.fullmatch("[ʰ-ʷːˠˤ]", letters):
            options[-1] = [(*x[:-1], x[-1] + letters) for x in options[-1] if x]
    variants = [x for x in dict.fromkeys(_fewest_changes(options)) if x]
    if _ABJAD.match(word):
        variants = [found for phones in variants[:2] for found in abjad.with_vowels(phones)]
    return variants


def _values(letters: str) -> list[Pronunciation]:
    if letters in _VALUES:
        return _VALUES[letters]
    base = unicodedata.normalize("NFD", letters)[0]  # other accents mostly mark stress or tone
    return _VALUES.get(base) or ([phones] if (phones := split_phones(base)) else [])


def _fewest_changes(options: list[list[Pronunciation]]) -> list[Pronunciation]:
    """Each letter's first value, then with one letter changed, then with two."""
    open_to_doubt = [at for at, values in enumerate(options) if len(values) > 1]
    choices = (
        product(*(values[1:] if at in changed else values[:1] for at, values in enumerate(options)))
        for count in range(3)
        for changed in combinations(open_to_doubt, count)
    )
    return [tuple(chain(*x)) for x in islice(chain.from_iterable(choices), MAX_VARIANTS)]


def _romanize(letters: str) -> str:
    """Where uroman writes two letters for one sound, they are made one again."""
    romanized = _romanizer()(in_spoken_order(letters))
    if regex.match(r"[\p{Cyrillic}\p{Arabic}\p{Hebrew}]", letters):
        romanized = romanized.replace("kh", "x")  # a fricative, and not an aspirated stop
    if _ABJAD.match(letters):
        romanized = romanized.replace("ae", "a").replace("oe", "o").replace("ye", "e")
    return romanized


@cache
def _romanizer() -> Callable[[str], str]:
    from uroman import Uroman  # which takes over a second to load

    return Uroman().romanize_string
