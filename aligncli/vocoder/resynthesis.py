"""From a recording to the samples that `resynth` writes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
import soxr
import torch
from torch import Tensor

from aligncli.corpus import Audio
from aligncli.vocoder.decoder import BUNDLED_DECODER, Decoder
from aligncli.vocoder.streams import framed, overlapped
from aligncli.vocoder.track import Interval, Track
from aligncli.vocoder.univnet import UnivNet
from aligncli.vocoder.vocoders import GriffinLim, SourceFilter, Vocoder
from aligncli.vocoder.voice import measure_voices


class Resynthesiser:
    """The mel decoder and a vocoder."""

    def __init__(self, vocoder: Vocoder) -> None:
        self.vocoder, self.rate = vocoder, vocoder.transform.rate

    @classmethod
    def load(cls, name: str) -> "Resynthesiser":
        """`name` is bundled, griffin-lim, or a UnivNet's folder or hub name."""
        if name == "bundled":
            return cls(SourceFilter.load())
        return cls(GriffinLim() if name == "griffin-lim" else UnivNet.load(name))

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder.load(BUNDLED_DECODER)

    def length(self, audio: Audio) -> int:
        """The number of samples that `speak` gives."""
        return max(1, round(audio.duration * self.rate))

    def speak(
        self,
        audio: Audio,
        speakers: Sequence[Iterable[Interval]] | None = None,
        stereo: bool = False,
        threads: int = 1,
    ) -> Iterator[np.ndarray]:
        """Blocks of [samples, channels] that say each speaker's phones or, given none, the mel.

        In stereo the recording is on the left.
        """
        transform, left = self.vocoder.transform, self.length(audio)
        original = _exactly(left, audio.blocks(self.rate))
        mels = transform.stream(original) if speakers is None else self._decode(audio, speakers)
        channels = [self.vocoder.synthesise(_rounded_up(mels), threads=threads)]
        if stereo:
            channels.insert(0, framed(_exactly(left, audio.blocks(self.rate)), transform.hop))
        for block in overlapped(lambda *parts: torch.stack(parts, -1), *channels, context=0):
            samples = block.flatten(0, 1)[:left].numpy()
            left -= len(samples)
            yield samples

    def _decode(self, audio: Audio, speakers: Sequence[Iterable[Interval]]) -> Iterator[Tensor]:
        """The mel of the phones, in voices that are measured from the recording."""
        decoder, transform = self.decoder, self.decoder.transform
        length = max(1, round(audio.duration * transform.rate))
        frames = -(-length // transform.hop)
        tracks = [Track.of(phones, frames, transform.frame_rate) for phones in speakers]
        recorded = transform.stream(_exactly(length, audio.blocks(transform.rate)))
        voices = measure_voices(recorded, tracks, decoder.tracker)
        each = zip(*map(decoder.stream, tracks, voices), strict=True)
        mels = (torch.stack(chunks).amax(0) for chunks in each)
        if self.vocoder.transform == transform:
            return mels
        # Mels cannot be interpolated to other bands without losing harmonics, so go by a waveform.
        resampler = soxr.ResampleStream(transform.rate, self.rate, 1)

        def resampled() -> Iterator[np.ndarray]:
            for block in SourceFilter.load().synthesise(mels):
                yield resampler.resample_chunk(block.flatten().numpy())
            yield resampler.resample_chunk(np.empty(0, np.float32), last=True)

        return self.vocoder.transform.stream(_exactly(self.length(audio), resampled()))


def _rounded_up(mels: Iterable[Tensor], multiple: int = 50) -> Iterator[Tensor]:
    """With the last frame held, up to a multiple that divides every vocoder's chunk.

    Torch builds and caches a kernel for each new length. With few lengths, a corpus takes a
    quarter less time in the generator, and its memory does not creep up.
    """
    frames = 0
    for mel in mels:
        frames += len(mel)
        yield mel
    yield mel[-1:].expand(-frames % multiple, -1)


def _exactly(length: int, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Cut or filled up to this many samples, since resampling can be out by one."""
    for block in blocks:
        yield block[:length]
        length = max(0, length - len(block))
    yield np.zeros(length, np.float32)
