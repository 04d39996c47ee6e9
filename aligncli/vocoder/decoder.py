"""The mel decoder: phones and their durations in, the mel of a given voice saying them out."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from aligncli.vocoder import weights
from aligncli.vocoder.layers import Conv, Residual, Style
from aligncli.vocoder.mel import Mel
from aligncli.vocoder.pitch import STEPS, Pitch
from aligncli.vocoder.streams import CHUNK
from aligncli.vocoder.track import PHONES, STRESSES, UNCLEAR, Track
from aligncli.vocoder.voice import Voice

POOL = 5  # bands per feature of a voice; finer detail would let the network memorise speakers
SCALES = torch.tensor([1.5, 4.0, 12.0, 40.0])  # in frames


@dataclass(frozen=True)
class DecoderConfig:
    phone_channels: int = 192
    phone_dilations: tuple[int, ...] = (1, 1, 2, 1, 4, 1)
    frame_channels: int = 128
    frame_dilations: tuple[int, ...] = (1, 2, 4, 8, 2, 1)


class Prediction(NamedTuple):
    """Per frame. Regression would blur harmonics away, so they are kept apart from the envelope."""

    envelope: Tensor  # [frames, bands]
    ripple: Tensor  # [frames, bands]: how deeply harmonics cut into the envelope
    room: Tensor  # [frames, bands]
    pitch: Tensor  # [frames]

    def mel(self, combs: Tensor) -> Tensor:
        """`combs` is [frames, bands]: the harmonics' pattern at each frame's pitch."""
        return torch.logaddexp(self.envelope + self.ripple * combs, self.room)

    def sharpened(self) -> "Prediction":
        """With formants as deep as in real speech, where regression leaves them too shallow."""
        trend = F.avg_pool1d(F.pad(self.envelope, (8, 8), "replicate"), 17, 1)
        return self._replace(envelope=trend.lerp(self.envelope, 1.5))


def _stack(channels: int, dilations: tuple[int, ...]) -> nn.Sequential:
    blocks, style = nn.Sequential(), Style()
    for dilation in dilations:
        wide = Conv(channels, channels, 3, style, dilation=dilation)
        blocks.append(Residual(wide, nn.GELU(), Conv(channels, channels, 1, style)))
    return blocks


def _nearness(frames: Tensor) -> Tensor:
    """A number of frames, as features that stay bounded however long a pause is."""
    return (-frames[:, None] / SCALES).exp()


class Decoder(nn.Module):
    """One stack of convolutions runs over the phones, and a narrower one over the frames."""

    mel = Mel()

    def __init__(self, config: DecoderConfig) -> None:
        super().__init__()
        self.config, self.pitch = config, Pitch(self.mel)
        wide, narrow = config.phone_channels, config.frame_channels
        facts = len(PHONES) + len(STRESSES) + len(SCALES) + 3 * self.mel.bands // POOL + 1
        self.embed = nn.Linear(facts, wide)
        self.phone_blocks = _stack(wide, config.phone_dilations)
        self.course = nn.Linear(wide, 3 * narrow)  # a parabola over the phone's duration
        self.position = nn.Linear(2 * len(SCALES), narrow)
        self.frame_blocks = _stack(narrow, config.frame_dilations)
        self.last = nn.Linear(narrow, 2 * self.mel.bands + 1)

    @classmethod
    def load(cls, path: Path = weights.PRETRAINED / "vocoder_decoder.safetensors") -> "Decoder":
        return weights.load(path, lambda config: cls(DecoderConfig(**config)))

    def forward(self, track: Track, voice: Voice, start: int, stop: int) -> Prediction:
        """Predict these frames. The voice's fields have a row for each phone."""
        durations = track.ends.diff(prepend=track.ends.new_zeros(1))
        level = voice.mean[:, :60].mean(1, keepdim=True)  # below 4 kHz, which all recordings have
        spectra = [(voice.mean - level) / 2, voice.deviation - 1.5, (voice.room - level) / 2 + 1]
        facts = [
            4 * F.one_hot(track.phones, len(PHONES)),
            F.one_hot(track.stresses, len(STRESSES)),
            4 * _nearness(durations) - 2,
            *(F.avg_pool1d(spectrum, POOL) for spectrum in spectra),
            8 * voice.pitch / STEPS - 4,
        ]
        phones = self.phone_blocks(self.embed(torch.cat(facts, 1)).T).T

        owner = track.owners(start, stop)
        after = track.ends[owner] - torch.arange(start, stop) - 0.5
        before = durations[owner] - after
        along = ((before - after) / durations[owner])[:, None]  # from -1 to 1
        middle, slope, curve = self.course(phones).index_select(0, owner).chunk(3, 1)
        x = middle + along * (slope + along * curve)
        x = x + self.position(2 * torch.cat([_nearness(before), _nearness(after)], 1))
        shape, ripple, tune = self.last(self.frame_blocks(x.T).T).split(self.mel.bands, 1)

        mean, deviation, room, pitch = (field[owner] for field in voice)
        tune = (pitch + 24 * tune)[:, 0]
        return Prediction(mean + deviation * shape, 1.5 * ripple.sigmoid(), room - 0.5, tune)

    def stream(self, track: Track, voice: Voice, chunk: int = CHUNK) -> Iterator[Tensor]:
        """The whole track's mel. The result does not depend on `chunk`."""
        length = int(track.ends[-1])
        frames, phones = sum(self.config.frame_dilations), sum(self.config.phone_dilations)
        for at in range(0, length, chunk):
            start, stop = max(0, at - frames), min(length, at + chunk + frames)
            owners = track.owners(start, stop)
            first = max(0, int(owners[0]) - phones)
            count = int(owners[-1]) + phones + 1 - first
            # Torch caches a kernel for each new length, and the cache would fragment the heap.
            part, offset = track.part(first, first + count + -count % 64)
            voices = Voice(*(field.expand(len(part.phones), -1) for field in voice))
            prediction = self(part, voices, start - offset, stop - offset).sharpened()
            mel = prediction.mel(self.pitch.combs_at(prediction.pitch))
            # Of `spn` the alignment claims only that something is there, so it is a soft hiss.
            mel[track.phones[owners] == UNCLEAR] = voice.mean - 0.5
            yield mel[at - start :][:chunk]
