"""The phones that a model knows, and the units whose keys a batch needs."""

from collections.abc import Sequence

PAUSE = 0  # the number of the pause, which is phone and sound alike
STATES = 3  # keys per phone: its beginning, middle and end
STRESS_AND_TONE = "0123456789ˈˌ˥˦˧˨˩ˀ"


class Inventory:
    """Numbers the phones. Those that differ only in stress or tone share one *sound*."""

    def __init__(self, phones: Sequence[str]) -> None:
        self.labels = ["", *phones]
        self.numbers = {label: number for number, label in enumerate(self.labels)}
        plain = [label.strip(STRESS_AND_TONE) or label for label in self.labels]
        self.sound_labels = sorted(set(plain))
        self.sounds = [self.sound_labels.index(label) for label in plain]

    def __len__(self) -> int:
        return len(self.labels)

    def number(self, pronunciations: Sequence[Sequence[str]]) -> tuple[tuple[int, ...], ...]:
        return tuple([tuple([self.numbers[phone] for phone in one]) for one in pronunciations])


class Units:
    """The distinct phones in context that some transcripts use, numbered as they appear.

    A unit is a phone with `radius` neighbours on each side, within its word. The first units
    are the inventory's own phones with no context, so with radius 0 there are no others.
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
        if not self.radius:
            return phones
        edge, numbers = (PAUSE,) * self.radius, self.numbers
        padded = (*edge, *phones, *edge)
        windows = (padded[i : i + 2 * self.radius + 1] for i in range(len(phones)))
        return [numbers.setdefault(window, len(numbers)) for window in windows]
