"""The multilingual model's phones, and what is known about any phone from its label."""

import unicodedata
from collections.abc import Collection
from typing import Literal

from aligncli.text.ipa.arpabet import (
    ARPABET,
    ENGLISH_PHONES,
    SHORT_PAUSE,
    TO_IPA,
    VOWELS,
    bare_phone,
    english_name,
    is_arpabet_name,
    nearest_arpabet,
)
from aligncli.text.ipa.chart import Features, Manner
from aligncli.text.ipa.nearest import nearest_phones
from aligncli.text.ipa.segments import articulations, is_ipa
from aligncli.text.ipa.xsampa import from_xsampa

__all__ = [
    "ARPABET",
    "ENGLISH_PHONES",
    "PHONES",
    "SHORT_PAUSE",
    "Notation",
    "ipa_phones",
    "is_voiced",
    "manner",
    "nearest_arpabet",
    "nearest_phones",
    "notation_of",
    "to_ipa",
    "usual_phones",
]

Notation = Literal["ipa", "arpabet", "x-sampa", "letters"]

PHONES = tuple(
    "i y ɨ ɯ u ɪ ʊ e ø ɤ o ə ɛ œ ʌ ɔ æ ɐ a ɑ ɚ ã ɛ̃ ɔ̃ aɪ aʊ ɔɪ eɪ oʊ "  # noqa: SIM905
    "p b t d ʈ ɖ c ɟ k ɡ q ʔ pʰ tʰ kʰ m n ɲ ŋ r ɾ ɹ ʁ f v β θ ð s z ʃ ʒ ʂ ɕ ç x ɣ ħ ʕ h "
    "ts dz tʃ dʒ tɕ l ʎ j w ʋ".split()
)
_ENGLISH_STOPS = {"P": "pʰ", "T": "tʰ", "K": "kʰ"}  # unlike the [p t k] of most languages


def notation_of(symbols: Collection[str]) -> Notation:
    """How a dictionary or a token list writes its phones."""
    names = [bare_phone(symbol).upper() for symbol in symbols if is_arpabet_name(symbol)]
    vowels = [name for name in names if name in (*VOWELS, "AX")]
    is_plausible = all(x.isascii() and x not in ("a", "e", "i", "o", "u") for x in symbols)
    if len(names) > len(symbols) / 2 and vowels and is_plausible:
        return "arpabet"
    if all(map(str.isascii, symbols)) and not all(is_ipa(x) and x[0].isalpha() for x in symbols):
        return "x-sampa"
    return "ipa"


def to_ipa(symbol: str, notation: Notation) -> str:
    """How a symbol sounds. Empty, if the notation has no such symbol."""
    if notation == "letters":
        from aligncli.text.g2p.letter_values import read_letters

        return "".join(next(iter(read_letters(symbol)), ()))
    if notation == "arpabet":
        name = symbol.upper() if symbol.upper() in TO_IPA else english_name(symbol) or ""
        return _ENGLISH_STOPS.get(name) or TO_IPA.get(name, "")
    if notation == "x-sampa":
        return ipa if is_ipa(ipa := from_xsampa(symbol)) else ""
    # Transcribers bracket what is optional, and may give [ʰ] or [ᵊ] as a phone of its own.
    bare = "".join(c for c in symbol if unicodedata.category(c)[0] in "LMN" or c == "˞")
    forms = symbol, bare, unicodedata.normalize("NFKD", bare).replace("ˀ", "ʔ").replace("ʼ", "ʔ")
    return next(filter(is_ipa, forms), "")


def ipa_phones(phones: Collection[str]) -> tuple[str, ...]:
    """Those of a multilingual model that are not English's own."""
    return tuple(phone for phone in phones if phone not in ENGLISH_PHONES and phone != SHORT_PAUSE)


def usual_phones(
    symbol: str, phones: Collection[str], notation: Notation | None = None
) -> tuple[str, ...]:
    """The best guess among `phones` for a letter or a dictionary's symbol, or nothing.

    "S" and "y" differ between notations, so give the notation where it is known.
    """
    notations: list[Notation] = [notation] if notation else [_likeliest(symbol), "letters"]
    ipa = next(filter(None, (to_ipa(symbol, each) for each in notations)), "")
    return nearest_phones(ipa, ipa_phones(phones))


def manner(phone: str) -> Manner | None:
    """Of a phone in IPA or ARPAbet. A diphthong is a vowel, and a cluster is like its start."""
    features = _features(phone)
    return features.manner if features else None


def is_voiced(phone: str) -> bool:
    features = _features(phone)
    return bool(features and features.voiced)


def _features(phone: str) -> Features | None:
    if phone in ("spn", "sil", "sp"):  # labels of noise and pauses, which look like IPA
        return None
    parts = articulations(to_ipa(phone, _likeliest(phone)))
    return next((part for part in parts if part.kind == "vowel"), parts[0] if parts else None)


def _likeliest(symbol: str) -> Notation:
    if symbol.upper() in TO_IPA and (symbol.isupper() or len(symbol) > 1):
        return "arpabet"
    return notation_of([symbol]) if len(symbol) > 1 or not is_ipa(symbol) else "ipa"
