"""The mel decoder: a small non-autoregressive TTS model, from phones and durations to mels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from aligncli.vocoder.layers import Conv, Padding, Residual
from aligncli.vocoder.mel import MelTransform
from aligncli.vocoder.network import Network
from aligncli.vocoder.pitch import STEPS, PitchTracker
from aligncli.vocoder.streams import CHUNK
from aligncli.vocoder.track import NOISE_CODE, PHONES, STRESSES, Track
from aligncli.vocoder.voice import Voice
from aligncli.weights import PRETRAINED

BUNDLED_DECODER = PRETRAINED / "vocoder_decoder.safetensors"
POOL = 5  # bands per feature of a voice; finer detail would let the network memorise speakers
TIME_SCALES = torch.tensor([1.5, 4.0, 12.0, 40.0])  # frames: from a burst to a pause


@dataclass(frozen=True)
class DecoderConfig:
    phone_channels: int = 192
    phone_dilations: tuple[int, ...] = (1, 1, 2, 1, 4, 1)
    frame_channels: int = 128
    frame_dilations: tuple[int, ...] = (1, 2, 4, 8, 2, 1)


class Prediction(NamedTuple):
    """A log-mel in parts. Regression would blur harmonics away, so they are added afterwards."""

    envelope: Tensor  # [frames, bands]
    harmonic_depth: Tensor  # [frames, bands]: 0 where unvoiced
    noise_floor: Tensor  # [frames, bands]
    pitch: Tensor  # [frames], in the pitch tracker's steps

    def mel(self, combs: Tensor) -> Tensor:
        """`combs` is [frames, bands]: the harmonics' pattern at each frame's pitch."""
        return torch.logaddexp(self.envelope + self.harmonic_depth * combs, self.noise_floor)

    def postfiltered(self) -> "Prediction":
        """With formants deepened by half, since regression leaves them shallower than real ones."""
        trend = F.avg_pool1d(F.pad(self.envelope, (8, 8), "replicate"), 17, 1)
        return self._replace(envelope=trend.lerp(self.envelope, 1.5))


def _stack(channels: int, dilations: tuple[int, ...]) -> nn.Sequential:
    blocks, padding = nn.Sequential(), Padding()
    for dilation in dilations:
        wide = Conv(channels, channels, 3, padding, dilation=dilation)
        blocks.append(Residual(wide, nn.GELU(), Conv(channels, channels, 1, padding)))
    return blocks


def _duration_features(frames: Tensor) -> Tensor:
    """[n] to [n, scales]: exponential decays, which stay bounded however long a pause is."""
    return (-frames[:, None] / TIME_SCALES).exp()


class Decoder(Network):
    """Convolutions over the phones, upsampling by duration, then convolutions over the frames."""

    config_type = DecoderConfig
    transform = MelTransform()

    def __init__(self, config: DecoderConfig) -> None:
        super().__init__()
        self.config, self.tracker = config, PitchTracker(self.transform)
        wide, narrow, bands = config.phone_channels, config.frame_channels, self.transform.bands
        inputs = len(PHONES) + len(STRESSES) + len(TIME_SCALES) + 3 * bands // POOL + 1
        self.embed = nn.Linear(inputs, wide)
        self.phone_blocks = _stack(wide, config.phone_dilations)
        # A quadratic trajectory through each phone. The weights file fixes this layer's name.
        self.course = nn.Linear(wide, 3 * narrow)
        self.position = nn.Linear(2 * len(TIME_SCALES), narrow)
        self.frame_blocks = _stack(narrow, config.frame_dilations)
        self.last = nn.Linear(narrow, 2 * bands + 1)

    def forward(self, track: Track, voice: Voice, start: int, stop: int) -> Prediction:
        """Predict these frames. The voice's fields have a row for each phone.

        The constants bring inputs and outputs to about zero mean and unit scale.
        """
        durations = track.ends.diff(prepend=track.ends.new_zeros(1))
        level = voice.mean[:, :60].mean(1, keepdim=True)  # below 4 kHz, which all recordings have
        noise = (voice.noise_floor - level) / 2 + 1
        spectra = [(voice.mean - level) / 2, voice.deviation - 1.5, noise]
        inputs = [
            4 * F.one_hot(track.phones, len(PHONES)),
            F.one_hot(track.stresses, len(STRESSES)),
            4 * _duration_features(durations) - 2,
            *(F.avg_pool1d(spectrum, POOL) for spectrum in spectra),
            8 * voice.pitch / STEPS - 4,
        ]
        phones = self.phone_blocks(self.embed(torch.cat(inputs, 1)).T).T

        index = track.phone_indices(start, stop)
        after = track.ends[index] - torch.arange(start, stop) - 0.5
        before = durations[index] - after
        along = ((before - after) / durations[index])[:, None]  # from -1 to 1
        middle, slope, curve = self.course(phones).index_select(0, index).chunk(3, 1)
        x = middle + along * (slope + along * curve)
        x = x + self.position(2 * torch.cat([*map(_duration_features, (before, after))], 1))
        shape, depth, melody = self.last(self.frame_blocks(x.T).T).split(self.transform.bands, 1)

        mean, deviation, noise_floor, pitch = (field[index] for field in voice)
        pitch = (pitch + 24 * melody)[:, 0]
        return Prediction(mean + deviation * shape, 1.5 * depth.sigmoid(), noise_floor - 0.5, pitch)

    def stream(self, track: Track, voice: Voice, chunk: int = CHUNK) -> Iterator[Tensor]:
        """The whole track's mel. The result does not depend on `chunk`."""
        length = int(track.ends[-1])
        frames, phones = sum(self.config.frame_dilations), sum(self.config.phone_dilations)
        for at in range(0, length, chunk):
            start, stop = max(0, at - frames), min(length, at + chunk + frames)
            indices = track.phone_indices(start, stop)
            first = max(0, int(indices[0]) - phones)
            count = int(indices[-1]) + phones + 1 - first
            # Torch caches a kernel for each new length, and the cache would fragment the heap.
            part, offset = track.part(first, first + count + -count % 64)
            voices = Voice(*(field.expand(len(part.phones), -1) for field in voice))
            prediction = self(part, voices, start - offset, stop - offset).postfiltered()
            mel = prediction.mel(self.tracker.combs_at(prediction.pitch))
            # `spn` says only that there is some sound, so it becomes a soft, steady noise.
            mel[track.phones[indices] == NOISE_CODE] = voice.mean - 0.5
            yield mel[at - start :][:chunk]
