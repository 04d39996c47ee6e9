"""Pairs two label sequences by edit distance, so that a bad time cannot hide a pair."""

from collections.abc import Callable, Sequence

import numpy as np

from aligncli.compiled import kernel

GAP = 2  # the cost of a label that only one side has
_CELLS = 50_000_000  # of the search's table, a byte each
_MIN_BAND = 500  # labels: some 20 s of phones to either side
_PAIR, _ONLY_REFERENCE, _ONLY_HYPOTHESIS = range(3)


def pair_labels(
    reference: Sequence[str],
    hypothesis: Sequence[str],
    nearest: np.ndarray,
    cost: Callable[[str, str], int] | None = None,
) -> np.ndarray:
    """Each reference label's partner in the hypothesis, or -1.

    `cost` is that of a substitution, which by default equals a gap's. Up to 7,000 labels a
    side, the search is exact. Beyond, it stays linear by looking only some hundreds of labels
    either side of `nearest`, the hypothesis's index at each reference label's time.
    """
    if not reference or not hypothesis:
        return np.full(len(reference), -1)
    numbers: dict[str, int] = {}
    ids = np.array([numbers.setdefault(x, len(numbers)) for x in (*reference, *hypothesis)])
    costs = [[cost(a, b) for b in numbers] for a in numbers] if cost else [[]]
    width = min(len(hypothesis), max(_CELLS // len(reference), _MIN_BAND))
    firsts = np.maximum.accumulate(np.clip(nearest - width // 2, 0, len(hypothesis) - width))
    split = len(reference)
    return _levenshtein_pairs(ids[:split], ids[split:], np.array(costs, np.int64), firsts, width)


@kernel
def _levenshtein_pairs(
    reference: np.ndarray,
    hypothesis: np.ndarray,
    costs: np.ndarray,
    firsts: np.ndarray,
    width: int,
) -> np.ndarray:
    # Counting what a pair saves over two gaps makes gaps free, so a band needs no edge cases:
    # left of it a row equals the row above, and right of it, its own last cell.
    saved = np.zeros(len(hypothesis) + 1, np.int64)
    moves = np.empty((len(reference), width), np.int8)
    filled = 0
    for i, label in enumerate(reference):
        first = firsts[i]
        saved[filled + 1 : first + width + 1] = saved[filled]
        filled = first + width
        diagonal = saved[first]
        for j in range(first, filled):
            other = hypothesis[j]
            cost = costs[label, other] if costs.size else GAP * (label != other)
            paired, above, left = diagonal + 2 * GAP - cost, saved[j + 1], saved[j]
            best = max(paired, above, left)
            moves[i, j - first] = (
                _PAIR if best == paired else _ONLY_REFERENCE if best == above else _ONLY_HYPOTHESIS
            )
            diagonal, saved[j + 1] = above, best

    partners = np.full(len(reference), -1)
    i, j = len(reference) - 1, len(hypothesis) - 1
    while i >= 0 and j >= 0:
        j = min(j, firsts[i] + width - 1)
        move = moves[i, j - firsts[i]] if j >= firsts[i] else _ONLY_REFERENCE
        if move == _PAIR:
            partners[i] = j
        i -= move != _ONLY_HYPOTHESIS
        j -= move != _ONLY_REFERENCE
    return partners
