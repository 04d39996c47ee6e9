"""Pairs two label sequences by edit distance, so that a bad time cannot hide a pair."""

from collections.abc import Callable, Sequence

import numpy as np

from aligncli.compiled import kernel

GAP = 2  # the cost of a label that only one side has
_CELLS, _LEAST_REACH = 50_000_000, 250
_PAIR, _ONLY_REFERENCE, _ONLY_HYPOTHESIS = range(3)


def pair_labels(
    reference: Sequence[str],
    hypothesis: Sequence[str],
    nearest: np.ndarray,
    cost: Callable[[str, str], int] | None = None,
) -> np.ndarray:
    """Each reference label's partner in the hypothesis, or -1.

    `cost` prices a substitution, which otherwise costs as much as a gap. Up to 7,000 labels a
    side, the search is exact. Beyond, it stays linear by looking only some hundreds of labels
    either side of `nearest`, the hypothesis's index at each reference label's time.
    """
    if not reference or not hypothesis:
        return np.full(len(reference), -1)
    names, ids = np.unique([*reference, *hypothesis], return_inverse=True)
    prices = [[cost(a, b) for b in names.tolist()] for a in names.tolist()] if cost else [[]]
    width = min(len(hypothesis), max(_CELLS // len(reference), 2 * _LEAST_REACH))
    firsts = np.maximum.accumulate(np.clip(nearest - width // 2, 0, len(hypothesis) - width))
    split = len(reference)
    return _cheapest_edits(ids[:split], ids[split:], np.array(prices, np.int64), firsts, width)


@kernel
def _cheapest_edits(
    reference: np.ndarray,
    hypothesis: np.ndarray,
    prices: np.ndarray,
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
            price = prices[label, other] if prices.size else GAP * (label != other)
            paired, above, left = diagonal + 2 * GAP - price, saved[j + 1], saved[j]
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
