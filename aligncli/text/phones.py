"""Fits the phones of a dictionary or a TTS front end to those that a model has."""

import unicodedata
from collections.abc import Collection, Sequence

from aligncli.text.word import Pronunciation

VOWELS = "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW".split()  # noqa: SIM905
CONSONANTS = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH".split()  # noqa: SIM905
ARPABET = tuple(sorted([vowel + stress for vowel in VOWELS for stress in "012"] + CONSONANTS))
NOISES = frozenset(["spn", "nsn", "<unk>", "<oov>", "<noise>", "<spoken_noise>"])
PAUSES = frozenset(["sil", "sp", "pau", "<sil>"])

# Longer versions of ARPAbet, and the IPA of English dictionaries and front ends.
_OTHER_NAMES = {
    "AA": "ɑ a ɒ", "AE": "æ", "AH": "ʌ", "AH0": "AX ə ɐ", "AO": "ɔ", "AW": "aʊ aw", "AY": "aɪ aj",
    "EH": "ɛ", "ER": "ɝ ɜ", "ER0": "AXR ɚ", "EY": "eɪ ej e", "IH": "ɪ", "IH0": "IX ɨ ᵻ", "IY": "i",
    "OW": "oʊ əʊ əw o", "OY": "ɔɪ ɔj", "UH": "ʊ", "UW": "UX u ʉ", "CH": "tʃ ʧ", "D": "DX ɾ",
    "DH": "ð", "G": "ɡ ɟ", "HH": "H HV ç", "JH": "dʒ ʤ", "K": "c", "L": "EL ɫ ʎ", "M": "EM ɱ",
    "N": "EN NX ɲ", "NG": "ŋ", "R": "ɹ", "SH": "ʃ", "T": "ʔ", "TH": "θ", "Y": "j", "ZH": "ʒ",
}  # fmt: skip
_TO_ARPABET = {name: phone for phone, names in _OTHER_NAMES.items() for name in names.split()}
_STRESS_MARKS = {"ˈ": "1", "ˌ": "2"}


class PhoneSet:
    def __init__(self, phones: Collection[str] | None) -> None:
        """With None, every phone is welcome: that is how training finds its phones."""
        self.phones = None if phones is None else frozenset(phones)
        self.is_arpabet = bool(phones) and all(
            _bare(phone).upper() in (*VOWELS, *CONSONANTS) for phone in phones or ()
        )
        self.is_arpabet &= any(_bare(phone).upper() in VOWELS for phone in phones or ())
        self._by_sound: dict[str, str] = {}
        for phone in sorted(phones or (), key=lambda phone: (len(phone), phone)):
            sound = _bare(phone)
            self._by_sound.setdefault(sound.upper() if self.is_arpabet else sound, phone)

    def fit(self, pronunciation: Sequence[str]) -> Pronunciation | None:
        """One phone of the model's for each, or None if it has nothing like one of them."""
        if self.phones is None or self.phones.issuperset(pronunciation):
            return tuple(pronunciation)
        if self.is_arpabet:
            pronunciation = to_arpabet(pronunciation)
        fitted = [self._nearest(phone) for phone in pronunciation]
        return tuple(filter(None, fitted)) if all(fitted) else None

    def _nearest(self, phone: str) -> str | None:
        for candidate in phone, unicodedata.normalize("NFC", phone):
            if candidate in (self.phones or ()):
                return candidate
        sounds = _bare(phone), _bare(phone).lower()
        return next((self._by_sound[sound] for sound in sounds if sound in self._by_sound), None)


def to_arpabet(phones: Sequence[str]) -> list[str]:
    """If no stress is given, the first full vowel takes it. An unknown phone stays as it is."""
    stresses = [
        next((s for c in phone if (s := _STRESS_MARKS.get(c, c)) in "012"), "") for phone in phones
    ]
    converted, unmarked = [], "0" if any(stresses) else "1"
    for phone, stress in zip(phones, stresses, strict=True):
        bare = _bare(phone)
        name = _TO_ARPABET.get(bare) or _TO_ARPABET.get(bare.upper(), bare.upper())
        if name in VOWELS:
            name, unmarked = name + (stress or unmarked), "0"
        converted.append(name if name in ARPABET else phone)
    return converted


def _bare(phone: str) -> str:
    """Without stress, tone, length and other diacritics."""
    letters = unicodedata.normalize("NFD", phone).replace("c\u0327", "ç")
    kept = (c for c in letters if unicodedata.category(c) not in ("Mn", "Lm", "Sk", "Nd"))
    return "".join(kept) or phone
