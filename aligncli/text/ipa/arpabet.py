"""ARPAbet, the phone set of CMUdict, and its IPA."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import product

from aligncli.text.ipa.nearest import nearest_phones


def _table(pairs: str) -> dict[str, str]:
    return dict(zip(pairs.split()[::2], pairs.split()[1::2], strict=True))


_VOWELS = _table("AA ɑ AE æ AH ʌ AO ɔ AW aʊ AY aɪ EH ɛ ER ɚ EY eɪ IH ɪ IY i OW oʊ OY ɔɪ UH ʊ UW u")
_CONSONANTS = _table(
    "B b CH tʃ D d DH ð F f G ɡ HH h JH dʒ K k L l M m N n NG ŋ P p R ɹ S s SH ʃ T t TH θ V v W w "
    "Y j Z z ZH ʒ"
)
VOWELS, CONSONANTS = list(_VOWELS), list(_CONSONANTS)
ARPABET = tuple(sorted([vowel + stress for vowel in VOWELS for stress in "012"] + CONSONANTS))
# English's own phones in a multilingual model. Only three vowels change much with their stress.
ENGLISH_PHONES = frozenset([*VOWELS, *CONSONANTS, "AH0", "ER0", "IH0"])
# A gap between two English words, which is a phone to the model and a pause in the output.
# A glottal stop may part two vowels, and a sibilant may die away before a sonorant has begun.
SHORT_PAUSE = "<sp>"
_NUCLEI = sorted(ENGLISH_PHONES - {*CONSONANTS})
SHORT_PAUSE_JUNCTIONS = (
    *product(_NUCLEI, _NUCLEI),
    *product(("S", "Z", "SH", "ZH", "CH", "JH"), (*_NUCLEI, "W", "Y", "R", "L", "M", "N")),
)
TO_IPA = {vowel + stress: ipa for vowel, ipa in _VOWELS.items() for stress in ("", *"012")}
TO_IPA |= _CONSONANTS | {"AH0": "ə"}
_FROM_IPA = {ipa: name for name, ipa in (_VOWELS | _CONSONANTS).items()} | {"ə": "AH0"}

# Longer versions of ARPAbet, and the IPA of English dictionaries and front ends.
_OTHER_NAMES = {
    "AA": "a ɒ", "AH": "ɐ", "AH0": "AX", "AW": "aw", "AY": "aj", "ER": "ɝ ɜ", "ER0": "AXR ɚ",
    "EY": "ej e", "IH0": "IX ɨ ᵻ", "OW": "əʊ əw o", "OY": "ɔj", "UW": "UX ʉ", "CH": "ʧ",
    "D": "DX ɾ", "G": "ɟ", "HH": "H HV ç", "JH": "ʤ", "K": "c", "L": "EL ɫ ʎ", "M": "EM ɱ",
    "N": "EN NX ɲ ɾ̃", "R": "ʁ ʀ", "T": "ʔ", "V": "ʋ", "DH": "d̪", "TH": "t̪",
    "P": "kp", "B": "ɡb",
}  # fmt: skip
_NAMES = _FROM_IPA | {x: phone for phone, names in _OTHER_NAMES.items() for x in names.split()}
_STRESS_MARKS = {"ˈ": "1", "ˌ": "2"}


def bare_phone(phone: str) -> str:
    """Without stress, tone, length and other diacritics."""
    letters = unicodedata.normalize("NFD", phone).replace("c\u0327", "ç")
    if re.match("[0-9]", letters):  # a symbol of X-SAMPA, where any later digit is a tone
        return letters[0] + bare_phone(letters[1:] + " ").strip(": ")
    kept = (c for c in letters if unicodedata.category(c) not in ("Mn", "Lm", "Sk", "Nd"))
    return "".join(kept) or phone


def english_name(phone: str) -> str | None:
    """The ARPAbet for an English phone in ARPAbet or IPA, with a stress if it implies one."""
    base = bare_phone(phone)
    name = _NAMES.get(phone) or _NAMES.get(base) or _NAMES.get(base.upper(), base.upper())
    return name if name in TO_IPA else None


def nearest_arpabet(label: str) -> tuple[str, ...]:
    """For a label in ARPAbet or any IPA. A diphthong or a cluster may take several phones."""
    label = re.sub("^([ˈˌ]?)y", r"\1u", label)  # as IPA it is a vowel, though ARPAbet's Y is not
    return tuple(phone for phone in to_arpabet(english_phones(label)) if phone in ARPABET)


def english_phones(label: str) -> tuple[str, ...]:
    """The label itself if English has that phone or it is not IPA; otherwise the nearest IPA."""
    if english_name(label):
        return (label,)
    if (base := bare_phone(label)) in ("ts", "dz"):  # two phones in English
        return tuple(base)
    if not (phones := nearest_phones(label, tuple(_FROM_IPA))):
        return (label,)
    return (label[0] * (label[0] in _STRESS_MARKS) + phones[0], *phones[1:])


def to_arpabet(phones: Sequence[str]) -> list[str]:
    """If no stress is given, the first full vowel takes it. An unknown phone stays as it is."""
    stresses = [
        next((s for c in phone if (s := _STRESS_MARKS.get(c, c)) in "012"), "") for phone in phones
    ]
    converted, unmarked = [], "0" if any(stresses) else "1"
    for phone, stress in zip(phones, stresses, strict=True):
        name = english_name(phone) or phone
        if name in _VOWELS:
            if phone in ("ʌ", "ɐ") and unmarked == "0":
                stress = "2"  # AH0 would be [ə]
            name, unmarked = name + (stress or unmarked), "0"
        converted.append(name)
    return converted


def is_arpabet_name(symbol: str) -> bool:
    return bool(re.fullmatch("[A-Za-z]{1,3}[012]?", symbol) and english_name(symbol.upper()))
