"""All that the mel decoder is told of the recording: averages over everything a speaker says."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from aligncli.vocoder.pitch import STEPS, Pitch
from aligncli.vocoder.track import PAUSE, UNCLEAR, Track

ROOM_GAP = 1.5  # the least by which the room is quieter than the speech, in log-mel units


class Voice(NamedTuple):
    mean: Tensor  # [bands] of log-mel, over the speaker's phones
    deviation: Tensor  # [bands]
    room: Tensor  # [bands], over the frames in which nobody speaks
    pitch: Tensor  # [1], the median step


def measure(mels: Iterable[Tensor], tracks: Sequence[Track], pitch: Pitch) -> list[Voice]:
    """The voice of each track, in one pass over the recording."""
    moments = torch.zeros(3, len(tracks) + 1, pitch.mel.bands, dtype=torch.float64)
    steps, at = torch.zeros(len(tracks), STEPS), 0
    for mel in mels:
        sounds = torch.stack([track.sounds(at, at + len(mel)) for track in tracks])
        speaking, silent = sounds > UNCLEAR, (sounds == PAUSE).all(0, keepdim=True)
        powers = torch.stack([torch.ones_like(mel), mel, mel.square()])
        moments += torch.cat([speaking, silent]).float() @ powers
        step, voicing = pitch(mel).T
        steps.index_add_(1, step.long(), speaking * voicing.square())
        at += len(mel)

    counts, sums, squares = moments[:, :-1]
    # One imagined frame of quiet speech gives a voice to a track that has no phones.
    mean = (sums - 7) / (counts + 1)
    deviation = ((squares + 50) / (counts + 1) - mean.square()).sqrt()
    room = (moments[1, -1] + mean - 3) / (moments[0, -1] + 1)
    spectra = (_smooth(x.float()) for x in (mean, deviation, room.minimum(mean - ROOM_GAP)))
    below = (steps + 1e-6).cumsum(1)
    medians = (below < below[:, -1:] / 2).sum(1, keepdim=True).float()
    return [Voice(*fields) for fields in zip(*spectra, medians, strict=True)]


def _smooth(spectra: Tensor) -> Tensor:
    """Without the ripple that the commonest pitch leaves."""
    return F.avg_pool1d(spectra, 5, 1, 2, count_include_pad=False)
