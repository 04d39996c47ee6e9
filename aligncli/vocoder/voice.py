"""Speaker statistics: all that the mel decoder is told about the recording."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from aligncli.vocoder.pitch import STEPS, PitchTracker
from aligncli.vocoder.track import NOISE_CODE, PAUSE_CODE, Track

# In log-mel units: 13 dB, so that phones stand out even where pauses hold speech or music.
MIN_SNR = 1.5


class Voice(NamedTuple):
    mean: Tensor  # [bands] of log-mel, over the speaker's phones
    deviation: Tensor  # [bands]
    noise_floor: Tensor  # [bands], over the frames in which nobody speaks
    pitch: Tensor  # [1], the median pitch step


def measure_voices(
    mels: Iterable[Tensor], tracks: Sequence[Track], tracker: PitchTracker
) -> list[Voice]:
    """The voice of each track, in one pass over the recording."""
    # Counts, sums and sums of squares, for each track and then for the pauses.
    moments = torch.zeros(3, len(tracks) + 1, tracker.transform.bands, dtype=torch.float64)
    histograms, at = torch.zeros(len(tracks), STEPS), 0
    for mel in mels:
        codes = torch.stack([track.frame_phones(at, at + len(mel)) for track in tracks])
        speaking, silent = codes > NOISE_CODE, (codes == PAUSE_CODE).all(0, keepdim=True)
        powers = torch.stack([torch.ones_like(mel), mel, mel.square()])
        moments += torch.cat([speaking, silent]).float() @ powers
        step, voicing = tracker(mel).T
        histograms.index_add_(1, step.long(), speaking * voicing.square())
        at += len(mel)

    counts, sums, squares = moments[:, :-1]
    # Priors of one frame each cover a track with no phones and a recording with no pauses:
    # speech with mean -7 and variance 1, and noise that is 3 below the speech.
    mean = (sums - 7) / (counts + 1)
    deviation = ((squares + 50) / (counts + 1) - mean.square()).sqrt()
    noise_floor = ((moments[1, -1] + mean - 3) / (moments[0, -1] + 1)).minimum(mean - MIN_SNR)
    spectra = (_smooth(x.float()) for x in (mean, deviation, noise_floor))
    below = (histograms + 1e-6).cumsum(1)
    medians = (below < below[:, -1:] / 2).sum(1, keepdim=True).float()
    return [Voice(*fields) for fields in zip(*spectra, medians, strict=True)]


def _smooth(spectra: Tensor) -> Tensor:
    """Removes the harmonics of the speaker's usual pitch, which survive averaging."""
    return F.avg_pool1d(spectra, 5, 1, 2, count_include_pad=False)
