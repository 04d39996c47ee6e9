"""Normalises labels, so that two aligners' or annotators' can be compared, and classes phones."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from aligncli.errors import InputError, SetupError
from aligncli.files import read_text
from aligncli.text.ipa import manner, notation_of
from aligncli.text.phones import NOISES, PAUSES

_NOT_SPEECH = PAUSES | NOISES
# IPA's stress marks, tone letters, tone numbers and tie bars, which transcribers use or omit.
_OPTIONAL_MARKS = re.compile("[ˈˌ˥˦˧˨˩⁰¹²³⁴⁵\u0361\u035c]")
_CACHED = 2**16  # labels: more than most corpora have words


@lru_cache(_CACHED)
def phone_class(phone: str) -> str:
    """The manner of articulation of a folded ARPAbet or IPA label, `pause` or `other`."""
    return (manner(phone) or "other") if phone else "pause"


@lru_cache(_CACHED)
def fold_word(label: str) -> str:
    """The form in which words are compared: empty if it is not speech."""
    folded = unicodedata.normalize("NFC", label.strip().lower()).replace("’", "'")
    return "" if folded in _NOT_SPEECH else folded


def fold_phones(labels: Sequence[str], mapping: Mapping[str, str]) -> list[str]:
    """The same for a tier of phones, which are also mapped, and lose their stress and tone."""
    folded = {label: _fold_phone(label) for label in set(labels)}
    if mapping:
        for label, plain in folded.items():
            folded[label] = _fold_phone(mapping.get(fold_word(label), mapping.get(plain, label)))
    # In lower case, ARPAbet's Y would be taken for IPA's vowel [y], so it becomes IPA's [j].
    for label in [label for label, plain in folded.items() if plain == "y"]:
        if label == "Y" or notation_of(set(filter(None, folded.values()))) == "arpabet":
            folded[label] = "j"
    return [folded[label] for label in labels]


@lru_cache(_CACHED)
def _fold_phone(label: str) -> str:
    folded = fold_word(label).replace("ɡ", "g")
    return _OPTIONAL_MARKS.sub("", folded).rstrip("012") or folded  # X-SAMPA has a vowel called 2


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
