"""Compares phone labels across notations, such as one model's ARPAbet and another's IPA."""

from collections.abc import Iterable
from functools import lru_cache

from aligncli.text.ipa.arpabet import nearest_arpabet


def broad(labels: Iterable[str]) -> list[str]:
    """The nearest ARPAbet phones, without stress. A label that has none stays as it is."""
    return [phone for label in labels for phone in _broad(label)]


@lru_cache(maxsize=4096)
def _broad(label: str) -> list[str]:
    return [phone.rstrip("012") for phone in nearest_arpabet(label)] or [label]
