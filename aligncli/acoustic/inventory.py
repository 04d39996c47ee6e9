"""The phones that a model knows, and the context-dependent units whose keys a batch needs."""

from collections.abc import Sequence

PAUSE = 0  # the number of the pause, as a phone and as a base phone
STATES = 3  # HMM states, hence keys, for each phone: its beginning, middle and end
_STRESS_AND_TONE = "ˈˌ˥˦˧˨˩ˀ"


def base_phone(label: str) -> str:
    """Without stress and tone. A digit at the start is a phone of X-SAMPA, and stays."""
    return label.lstrip(_STRESS_AND_TONE).rstrip(_STRESS_AND_TONE + "0123456789") or label


class Inventory:
    """Numbers the phones. Those with one *base phone* share most of what is learned."""

    def __init__(self, phones: Sequence[str], base_phones: Sequence[str] = ()) -> None:
        self.labels = ["", *phones]
        self.numbers = {label: number for number, label in enumerate(self.labels)}
        plain = ["", *(base_phones or map(base_phone, phones))]
        self.base_labels = sorted(set(plain))
        self.bases = [self.base_labels.index(label) for label in plain]  # of each phone

    def __len__(self) -> int:
        return len(self.labels)


class Units:
    """The distinct phones in context that some transcripts use, numbered as they appear.

    A unit is a phone with `radius` neighbours on each side, within its word: a triphone, at radius
    1. The first units are the inventory's monophones, so at radius 0 there are no others.
    """

    def __init__(self, inventory: Inventory, radius: int) -> None:
        self.inventory, self.radius = inventory, radius
        unknown = (len(inventory),) * radius
        self.numbers = {(*unknown, p, *unknown): p for p in range(len(inventory))}

    @property
    def phones(self) -> list[int]:
        """The phone in the middle of each unit."""
        return [window[self.radius] for window in self.numbers]

    def of(self, phones: Sequence[int]) -> Sequence[int]:
        """The unit of each phone of a word."""
        if not self.radius:
            return phones
        edge, numbers = (PAUSE,) * self.radius, self.numbers
        padded = (*edge, *phones, *edge)
        windows = (padded[i : i + 2 * self.radius + 1] for i in range(len(phones)))
        return [numbers.setdefault(window, len(numbers)) for window in windows]
