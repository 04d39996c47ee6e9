import numpy as np
import pytest

from aligncli.chunks import rechunk


@pytest.mark.parametrize("seed", range(30))
def test_chunks_cover_the_signal_once_with_their_context(seed):
    random = np.random.default_rng(seed)
    length, size, context = random.integers([0, 1, 0], [60, 12, 15])
    longest = size * random.integers(1, 3)
    signal = np.arange(length)
    pieces = np.split(signal, np.sort(random.integers(0, length + 1, 6)))

    chunks = list(rechunk(pieces, size, context, longest))

    assert [x for rows, own in chunks for x in rows[own]] == list(signal)
    assert all(len(rows[own]) == size for rows, own in chunks[:-1])
    for rows, own in chunks:
        first, last = rows[own][[0, -1]]
        assert list(rows) == list(signal[max(0, first - context) : last + context + 1])
        assert (own.stop is None) == (length - first <= longest)
