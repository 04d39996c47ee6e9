"""Slaney's mel filters, for the aligner and the vocoder.

They equal librosa's, whose import takes longer than a short job and fails where it cannot write.
"""

from math import log

import numpy as np
import torch


def filterbank(
    rate: int, fft_length: int, bands: int, low: float, high: float, unit_area: bool
) -> torch.Tensor:
    """[bands, bins]: triangles of height 1, or of area 1."""
    mels = np.linspace(_to_mels(low), _to_mels(high), bands + 2)
    corners = np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
    bins = np.fft.rfftfreq(fft_length, 1 / rate)
    triangles = [
        np.interp(bins, three, [0, 2 / (three[2] - three[0]) if unit_area else 1, 0])
        for three in np.lib.stride_tricks.sliding_window_view(corners, 3)
    ]
    return torch.from_numpy(np.array(triangles, np.float32))


def _to_mels(hertz: float) -> float:
    return hertz * 3 / 200 if hertz < 1000 else 15 + 27 * log(hertz / 1000, 6.4)
