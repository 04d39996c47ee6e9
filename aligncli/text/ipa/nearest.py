"""Maps any IPA label to a set of IPA phones, by articulatory features."""

from functools import lru_cache

from aligncli.text.ipa.chart import Features, distance
from aligncli.text.ipa.segments import articulations

_SAME_DIPHTHONG = 1.0  # the most by which two may differ: in length or tone, but not in quality


@lru_cache(8192)
def nearest_phones(label: str, phones: tuple[str, ...]) -> tuple[str, ...]:
    """A diphthong or cluster that `phones` lacks is split. Empty, if the label is not IPA."""
    if label in phones:
        return (label,)
    parts, found = articulations(label), []
    while parts:
        costs = [(_cost(parts, articulations(phone)), phone) for phone in phones]
        usable = [(cost, phone) for cost, phone in costs if cost is not None]
        if not usable:
            return ()
        phone = min(usable, key=lambda x: (-len(articulations(x[1])), *x))[1]
        found.append(phone)
        parts = parts[len(articulations(phone)) :]
    return tuple(found)


def _cost(parts: tuple[Features, ...], candidate: tuple[Features, ...]) -> float | None:
    """Of `candidate` as the start of `parts`. None, if it cannot be."""
    if not 0 < len(candidate) <= len(parts):
        return None
    cost = sum(map(distance, parts, candidate))
    return cost if len(candidate) == 1 or cost < _SAME_DIPHTHONG else None
