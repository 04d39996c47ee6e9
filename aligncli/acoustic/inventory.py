"""The phones that a model knows, and the context-dependent units whose keys a batch needs."""

from collections.abc import Iterable, Sequence

import numpy as np

from aligncli.text.ipa import ipa_phones
from aligncli.text.ipa.arpabet import SHORT_PAUSE, SHORT_PAUSE_JUNCTIONS

PAUSE = 0  # the number of the pause, as a phone and as a base phone
UNKNOWN = -1  # a neighbour that could be any phone: the last row of the embeddings
STATES = 3  # HMM states, hence keys, for each phone: its beginning, middle and end
_STRESS_AND_TONE = "ˈˌ˥˦˧˨˩ˀ"


def base_phone(label: str) -> str:
    """Without stress and tone. A digit at the start is a phone of X-SAMPA, and stays."""
    if label == SHORT_PAUSE:
        return ""  # the pause
    return label.lstrip(_STRESS_AND_TONE).rstrip(_STRESS_AND_TONE + "0123456789") or label


class Inventory:
    """Numbers the phones. Those with one *base phone* share most of what is learned.

    In a `multilingual` one, English's own phones are one group, and the rest are another.
    """

    def __init__(
        self, phones: Sequence[str], base_phones: Sequence[str] = (), multilingual: bool = False
    ) -> None:
        self.labels = ["", *phones]
        self.numbers = {label: number for number, label in enumerate(self.labels)}
        plain = ["", *(base_phones or map(base_phone, phones))]
        self.base_labels = sorted(set(plain))
        self.bases = [self.base_labels.index(label) for label in plain]  # of each phone
        english = {*phones} - {*ipa_phones(phones)} if multilingual else set()
        members: dict[bool, list[int]] = {}
        for number, label in enumerate(phones, 1):
            members.setdefault(label in english, [PAUSE]).append(number)
        self.groups = [Group(own, self) for own in members.values() or [[PAUSE]]]

    def __len__(self) -> int:
        return len(self.labels)

    def group_of(self, phones: Iterable[int]) -> "Group":
        """The group of an utterance's phones, which are all in one."""
        first = next(filter(None, phones), PAUSE)
        return next(group for group in self.groups if first in group.places)


class Group:
    """The phones that compete for a frame, with the pause. Only their keys are scored."""

    def __init__(self, phones: Sequence[int], inventory: Inventory) -> None:
        bases, numbers = inventory.bases, {inventory.labels[phone]: phone for phone in phones}
        self.phones, self.places = phones, {phone: at for at, phone in enumerate(phones)}
        self.english = "AH0" in numbers  # which no notation but ARPAbet has
        self.bases = np.array(bases)[phones]  # of each of those, as the inventory numbers them
        own = np.unique(self.bases)
        self.base_columns = np.searchsorted(own, bases)  # for each phone of the inventory
        keys = self.bases.repeat(STATES)[:, None] == own
        # [monophone keys, base columns]: averages the keys of each base phone
        self.base_means = np.divide(keys, keys.sum(0), dtype=np.float32)
        # A short pause has keys of its own, since the pause's cover so many sounds that they would
        # lose it to its neighbours. It may fall where a word's last phone meets the next's first.
        self.short_pause = numbers.get(SHORT_PAUSE, PAUSE)
        pairs = SHORT_PAUSE_JUNCTIONS if self.short_pause else ()
        self.junctions = {(numbers[before], numbers[after]) for before, after in pairs}


class Units:
    """The distinct phones in context that some transcripts use, numbered as they appear.

    A unit is a phone with `radius` neighbours on each side, within its word: a triphone, at radius
    1. The first units are the group's monophones, so at radius 0 there are no others.
    """

    def __init__(self, group: Group, radius: int) -> None:
        self.group, self.radius = group, radius
        unknown = (UNKNOWN,) * radius
        self.numbers = {(*unknown, phone, *unknown): at for phone, at in group.places.items()}

    @property
    def monophones(self) -> list[int]:
        """For each unit, that of the phone in its middle."""
        return [self.group.places[window[self.radius]] for window in self.numbers]

    def of(self, phones: Sequence[int]) -> Sequence[int]:
        """The unit of each phone of a word."""
        if not self.radius:
            return [self.group.places[phone] for phone in phones]
        edge, numbers = (PAUSE,) * self.radius, self.numbers
        padded = (*edge, *phones, *edge)
        windows = (padded[i : i + 2 * self.radius + 1] for i in range(len(phones)))
        return [numbers.setdefault(window, len(numbers)) for window in windows]
