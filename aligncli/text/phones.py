"""Between the labels that a text gives, and the phones that a model has."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence

from aligncli.text.ipa import ARPABET, ENGLISH_PHONES, Notation, ipa_phones, nearest_phones, to_ipa
from aligncli.text.ipa.arpabet import (
    CONSONANTS,
    TO_IPA,
    VOWELS,
    bare_phone,
    english_phones,
    to_arpabet,
)
from aligncli.text.ipa.segments import STRESS, is_ipa
from aligncli.text.word import Pronunciation

NOISES = frozenset(["spn", "nsn", "<unk>", "<oov>", "<noise>", "<spoken_noise>"])
PAUSES = frozenset(["sil", "sp", "pau", "<sil>", "<eps>"])


class Labelling(ABC):
    """How one language's phones are labelled in the output, and aligned by one model."""

    @abstractmethod
    def fit(self, pronunciation: Sequence[str]) -> Pronunciation | None:
        """The labels for a pronunciation, or None if the model has nothing like one of them."""

    @abstractmethod
    def model_phones(self, label: str) -> Pronunciation: ...


class PhoneSet(Labelling):
    """For a model with its own set of phones or letters, which are also the labels."""

    def __init__(self, phones: Collection[str] | None) -> None:
        """With None, every phone is welcome: that is how training finds its phones."""
        self.phones = None if phones is None else frozenset(phones)
        bases = {bare_phone(phone).upper() for phone in phones or ()}
        self.is_arpabet = bases <= {*VOWELS, *CONSONANTS} and not bases.isdisjoint(VOWELS)
        self._by_base: dict[str, str] = {}
        for phone in sorted(phones or (), key=lambda phone: (len(phone), phone)):
            base = bare_phone(phone)
            self._by_base.setdefault(base.upper() if self.is_arpabet else base, phone)

    def fit(self, pronunciation: Sequence[str]) -> Pronunciation | None:
        if self.phones is None or self.phones.issuperset(pronunciation):
            return tuple(pronunciation)
        if self.is_arpabet:
            if not "".join(pronunciation).isascii():  # it is IPA
                pronunciation = [x for label in pronunciation for x in english_phones(label)]
            pronunciation = to_arpabet(pronunciation)
        fitted = [self._nearest(phone) for phone in pronunciation]
        return tuple(filter(None, fitted)) if all(fitted) else None

    def model_phones(self, label: str) -> Pronunciation:
        return (label,)

    def _nearest(self, phone: str) -> str | None:
        for candidate in phone, unicodedata.normalize("NFC", phone):
            if candidate in (self.phones or ()):
                return candidate
        bases = bare_phone(phone), bare_phone(phone).lower()
        return next((self._by_base[base] for base in bases if base in self._by_base), None)


class AsWritten(Labelling):
    """For a model over IPA. Labels stay as the front end or the dictionary wrote them."""

    def __init__(
        self,
        phones: Sequence[str],
        symbols: Collection[str],
        notation: Notation,
        meanings: Mapping[str, str] | None = None,
    ) -> None:
        """`symbols` are the dictionary's, in `notation`. Other labels are IPA, or in `meanings`."""
        self.phones, self.symbols, self.notation = ipa_phones(phones), symbols, notation
        self.meanings = meanings or {}
        self._model_phones: dict[str, Pronunciation] = {}

    def fit(self, pronunciation: Sequence[str]) -> Pronunciation | None:
        return tuple(pronunciation) if all(map(self.model_phones, pronunciation)) else None

    def model_phones(self, label: str) -> Pronunciation:
        if (found := self._model_phones.get(label)) is None:
            found = self._model_phones[label] = nearest_phones(self.ipa(label), self.phones)
        return found

    def ipa(self, label: str) -> str:
        if label in self.symbols and self.notation != "ipa":
            return to_ipa(label, self.notation)
        if label not in self.symbols:
            label = self.meanings.get(label.lstrip(STRESS), label)
        notations: list[Notation] = ["ipa", "arpabet" if label in TO_IPA else "x-sampa"]
        if label.isascii() and not is_ipa(label):  # X-SAMPA's r\ is not a bracketed [r]
            notations.reverse()
        return next(filter(None, (to_ipa(label, each) for each in notations)), "")


class Arpabet(AsWritten):
    """English for a model over IPA. Whatever the dictionary writes, the labels are ARPAbet."""

    _ALL = frozenset(ARPABET)

    def __init__(self, phones: Sequence[str], symbols: Collection[str], notation: Notation) -> None:
        super().__init__(phones, symbols, notation)
        if ENGLISH_PHONES.issubset(phones):  # or it trained on no English, and IPA must serve
            for label in ARPABET:
                self._model_phones[label] = (label if label in phones else bare_phone(label),)

    def fit(self, pronunciation: Sequence[str]) -> Pronunciation | None:
        if not self._ALL.issuperset(pronunciation):
            pronunciation = to_arpabet([x for label in pronunciation for x in self._english(label)])
        return tuple(pronunciation) if self._ALL.issuperset(pronunciation) else None

    def ipa(self, label: str) -> str:
        return to_ipa(label, "arpabet")

    def _english(self, label: str) -> Sequence[str]:
        if label in self.symbols and self.notation == "arpabet":
            return (label,)
        is_xsampa = label in self.symbols and self.notation == "x-sampa"
        return english_phones(is_xsampa and to_ipa(label, "x-sampa") or label)


class EnglishIpa(Labelling):
    """English labelled in IPA, and aligned as its ARPAbet is."""

    def __init__(self, arpabet: Labelling) -> None:
        self.arpabet = arpabet
        self._model_phones = {
            ipa: arpabet.model_phones(fitted[0])
            for ipa in TO_IPA.values()
            if (fitted := arpabet.fit(to_arpabet([ipa])))
        }

    def fit(self, pronunciation: Sequence[str]) -> Pronunciation | None:
        fitted = self.arpabet.fit(pronunciation)
        return None if fitted is None else tuple([TO_IPA[phone.upper()] for phone in fitted])

    def model_phones(self, label: str) -> Pronunciation:
        return self._model_phones.get(label, ())
