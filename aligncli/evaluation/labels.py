"""Makes two annotators' labels comparable, and sorts phones into classes."""

import unicodedata
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from aligncli.corpus import read_text
from aligncli.errors import InputError, SetupError

PAUSE, VOWEL = "pause", "vowel"
_NOT_SPEECH = {"", "sil", "sp", "spn", "<eps>", "<sil>", "<unk>"}

# ARPAbet labels, and the first letters of IPA ones.
_CLASSES = {
    VOWEL: ("aa ae ah ao aw ay eh er ey ih iy ow oy uh uw", "aeiouyæɐɑɒəɘɚɛɜɝɤɨɪɯɵɔœøʉʊʌʏ"),
    "stop": ("b d dx g k p t", "bcdgkpqtɖɟɡɢɾʈʔ"),
    "affricate": ("ch jh", "ʣʤʦʧ"),
    "fricative": ("dh f hh s sh th v z zh", "fhsvxzçðħɕɣɦɬɸʁʂʃʐʑʒʝβθχ"),
    "nasal": ("m n ng", "mnŋɱɲɳɴ"),
    "liquid": ("l r", "lrɫɭɹɻɽʀʎ"),
    "glide": ("w y", "jwɥɰʋ"),
}


@cache
def phone_class(label: str) -> str:
    """The manner of a folded ARPAbet or IPA label, or `other`."""
    letters = unicodedata.normalize("NFD", label).replace("\N{COMBINING DOUBLE INVERTED BREVE}", "")
    if letters.startswith(("ts", "dz", "tʃ", "dʒ", "tɕ", "dʑ")):
        return "affricate"
    by_label = (name for name, (arpabet, _) in _CLASSES.items() if label in arpabet.split())
    by_letter = (name for name, (_, ipa) in _CLASSES.items() if letters[0] in ipa)
    return next(by_label, None) or next(by_letter, "other")


def fold_word(label: str) -> str:
    """The form in which words are compared: empty if it is not speech."""
    folded = unicodedata.normalize("NFC", label.strip().lower()).replace("’", "'")
    return "" if folded in _NOT_SPEECH else folded


def fold_phone(label: str, mapping: Mapping[str, str]) -> str:
    """The same for phones, which also lose their stress digit."""
    folded = fold_word(label)
    unstressed = _without_stress(folded)
    return _without_stress(mapping.get(folded, mapping.get(unstressed, unstressed)))


def _without_stress(label: str) -> str:
    return label.rstrip("012") or label  # X-SAMPA has a vowel called 2


def read_mapping(path: Path) -> dict[str, str]:
    """Lines of `label replacement`. A label on its own counts as a pause."""
    try:
        lines = read_text(path).splitlines()
    except InputError as error:
        raise SetupError(str(error)) from None
    mapping = {}
    for number, line in enumerate(lines, 1):
        match line.split():
            case []:
                pass
            case [label] if not any(mark in label.strip(",;") for mark in ",;"):
                mapping[fold_word(label)] = ""
            case [label, replacement] if not label.endswith((",", ";")):
                mapping[fold_word(label)] = fold_word(replacement)
            case _:
                raise SetupError(
                    f"{path}, line {number}: expected a label and its replacement with a space "
                    f"or a tab between them, not {line[:60]!r}"
                )
    return mapping
