"""librosa's mel filterbanks. Importing it is slow, so aligner models store theirs."""

from tempfile import TemporaryDirectory

import numba
import torch


def mel_filters(
    rate: int, fft_length: int, bands: int, low: float, high: float, unit_area: bool
) -> torch.Tensor:
    """[bands, bins]: triangles on Slaney's mel scale, of height 1 or of area 1."""
    try:
        from librosa.filters import mel
    except RuntimeError:  # it compiles functions as it loads, and numba has nowhere to cache them
        with TemporaryDirectory() as folder:
            usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder  # type: ignore[attr-defined]
            try:
                from librosa.filters import mel
            finally:
                numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]
    norm = "slaney" if unit_area else None
    filters = mel(sr=rate, n_fft=fft_length, n_mels=bands, fmin=low, fmax=high, norm=norm)  # type: ignore[arg-type]
    return torch.from_numpy(filters)
