"""Downmixes to mono, first turning back any channel whose polarity is inverted."""

from collections.abc import Iterable, Iterator

import numpy as np

INVERTED = -0.3  # a correlation below this would cancel in a plain mean
SILENT = 1e-4  # of the loudest channel's power: 40 dB down, a microphone is off or unplugged
STRIDE = 37  # channels are compared on every so many samples; a prime, so as to follow no tone


def mix(blocks: Iterable[np.ndarray], channel: int | None) -> Iterator[np.ndarray]:
    """Mono float32 from [samples, channels]: `channel` unless it is silent, or else the mean."""
    products: np.ndarray | float = 0.0
    for block in blocks:
        scale = np.float32(2**-15 if block.dtype == np.int16 else 1)
        if block.shape[1] == 1:
            yield block[:, 0] * scale
            continue
        with np.errstate(all="ignore"):  # NaN and infinity pass through, to be refused later
            sample = block[::STRIDE].astype(np.float64)
            products = sample.T @ sample + products
            weights = _weights(np.asarray(products), channel).astype(np.float32) * scale
            mono = block.astype(np.float32, copy=False) @ weights
        yield mono


def _weights(products: np.ndarray, channel: int | None) -> np.ndarray:
    """Each channel's gain, from the [channels, channels] sums of products so far."""
    power = products.diagonal()
    loudest = power.argmax()
    if channel is not None and power[channel] >= SILENT * power[loudest]:
        return np.eye(len(power))[channel]
    inverted = products[loudest] < INVERTED * np.sqrt(power * power[loudest])
    signs = np.where(inverted, -1, 1)
    return signs * signs[0] / len(power)  # the same whichever of an opposed pair is louder
