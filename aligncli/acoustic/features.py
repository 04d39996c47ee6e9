"""Log-mel features, for a sentence at once or for a long recording block by block.

The search works in frames of 10 ms: frame t covers seconds t / 100 to (t + 1) / 100. The
spectrogram is twice as fine, with one row for each 5 ms *subframe*.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from aligncli.chunks import rechunk
from aligncli.threads import ordered_map

FRAME_RATE, SUBFRAMES = 100, 2
SUBFRAME_RATE = FRAME_RATE * SUBFRAMES
BLOCK = 20 * FRAME_RATE  # frames of a long recording that share one level
LONGEST_BLOCK = 2 * BLOCK  # the last block takes what is left, so a sentence is never split
NEARBY_BLOCKS = 6  # on either side, in which to look for speech: two minutes outlast most intros
MEL_SCALE, MEL_LEVEL = 4, 3  # a log mel is ln(power / level) / MEL_SCALE + MEL_LEVEL
_LEVEL_SUBFRAMES = SUBFRAME_RATE // 5
_CACHED_SUBFRAMES = 2048  # whose spectra a CPU makes at once: with more it waits for memory


@dataclass(frozen=True)
class FeatureConfig:
    sample_rate: int = 16000
    window: int = 256  # samples; so short that it shows when a sound changes, and hides the pitch
    bands: int = 40
    lowest_hz: float = 80.0
    rumble_bands: int = 2  # left out of the level, because a rumble there can dwarf the speech
    floor: float = 3e-8  # of the level: below the noise of 16-bit audio
    # How much more a block may be amplified than the loudest one nearby. It keeps an empty room
    # quiet, and still evens out most of the difference between a near and a far speaker.
    max_boost_db: float | None = 12.0


class Features(NamedTuple):
    mels: torch.Tensor  # [subframes, bands], with any context that it shares with its neighbours
    own: slice  # its frames without that context
    loudness: np.ndarray  # [own frames] in decibels


class FeatureExtractor(nn.Module):
    filterbank: torch.Tensor  # [bins, bands]; saved with the model
    window: torch.Tensor

    def __init__(self, config: FeatureConfig, filterbank: torch.Tensor | None = None) -> None:
        super().__init__()
        self.config, self.hop = config, config.sample_rate // SUBFRAME_RATE
        if filterbank is None:
            from aligncli.mel_filters import mel_filters

            rate = config.sample_rate
            shape = rate, config.window, config.bands, config.lowest_hz, rate / 2
            filterbank = mel_filters(*shape, unit_area=False).T.contiguous()
        elif filterbank.shape != (config.window // 2 + 1, config.bands):
            raise ValueError("the filterbank does not fit the window and the bands")
        self.register_buffer("filterbank", filterbank)
        self.register_buffer("window", torch.hann_window(config.window), persistent=False)

    def forward(self, samples: np.ndarray) -> Features:
        """For audio that is short enough to have one level."""
        return self.batch([samples])[0]

    def batch(self, utterances: Sequence[np.ndarray]) -> list[Features]:
        """What `forward` gives for each, from one transfer to the device and one set of steps."""
        power, spans = self._mel_powers(utterances)
        audible = self._audible(power)
        levels = _levels([audible[span] for span in spans])
        # Each level also covers the gap that follows its utterance.
        counts = np.diff([*(span.start for span in spans), len(power)])
        owners = torch.from_numpy(np.arange(len(spans)).repeat(counts))
        mels = self._compress(power, 1.0, levels[owners.to(power.device, non_blocking=True), None])
        loudness = _loudness(audible)
        return [
            Features(mels[x], slice(None), loudness[x.start // SUBFRAMES : x.stop // SUBFRAMES])
            for x in spans
        ]

    def blocks(
        self, stream: Iterable[np.ndarray], context: int, threads: int = 1
    ) -> Iterator[Features]:
        """For a stream of samples, with `context` frames on either side of each block."""
        samples = self.hop * SUBFRAMES  # in a frame

        def analyse(block: tuple[np.ndarray, slice]) -> tuple[torch.Tensor, slice, torch.Tensor]:
            audio, own = block
            power = self.mel_power(audio)
            frames = slice(own.start // samples, own.stop and own.stop // samples)
            return power, frames, self._level(power)

        chunks = rechunk(stream, BLOCK * samples, context * samples, LONGEST_BLOCK * samples)
        analysed = ordered_map(analyse, chunks, threads)
        boost = self.config.max_boost_db
        waiting: deque[tuple[torch.Tensor, slice, torch.Tensor]] = deque()
        levels: list[float] = []

        def release(keep: int) -> Iterator[Features]:
            while len(waiting) > keep:
                loudest = max(levels[max(0, len(levels) - len(waiting) - NEARBY_BLOCKS) :])
                power, own, level = waiting.popleft()
                if boost is not None:
                    level = level.clamp(min=loudest * 10 ** (-boost / 10))
                loudness = _loudness(self._audible(power))[own]
                yield Features(self._compress(power, 1.0, level), own, loudness)

        for block in analysed:
            waiting.append(block)
            levels.append(float(block[2]))
            yield from release(NEARBY_BLOCKS)
        yield from release(0)

    def mel_power(self, samples: np.ndarray) -> torch.Tensor:
        """[samples] to [subframes, bands]; a last, partial frame is completed with silence."""
        return self._mel_powers([samples])[0]

    def _mel_powers(self, utterances: Sequence[np.ndarray]) -> tuple[torch.Tensor, list[slice]]:
        """Of them all in a row, with enough silence between; and the subframes that each has."""
        frame, lead = self.hop * SUBFRAMES, (len(self.window) - self.hop) // 2
        counts, gap = [-(-len(samples) // frame) for samples in utterances], -(-lead // frame)
        *starts, end = accumulate((count + gap for count in counts), initial=0)
        joined = np.zeros((end - gap) * frame + 2 * lead, np.float32)
        for start, samples in zip(starts, utterances, strict=True):
            joined[lead + start * frame :][: len(samples)] = samples
        audio = torch.from_numpy(joined).to(self.window, non_blocking=True)
        windows = audio.unfold(0, len(self.window), self.hop)
        power = audio.new_empty(len(windows), self.config.bands)
        parts = 1 if audio.is_cuda else max(1, round(len(windows) / _CACHED_SUBFRAMES))
        for part, out in zip(windows.chunk(parts), power.chunk(parts), strict=True):
            squares = torch.view_as_real(torch.fft.rfft(part * self.window)).square_()
            torch.mm(squares[..., 0] + squares[..., 1], self.filterbank, out=out)
        spans = zip(starts, counts, strict=True)
        return power, [slice(at * SUBFRAMES, (at + count) * SUBFRAMES) for at, count in spans]

    def log_mels(self, power: torch.Tensor, gain: float = 1.0) -> torch.Tensor:
        """Log power relative to its own level, scaled so that it spans about -1 to 3."""
        return self._compress(power, gain, self._level(power))

    def _compress(self, power: torch.Tensor, gain: float, level: torch.Tensor) -> torch.Tensor:
        logs = (power * (gain / (level + 1e-12))).add_(self.config.floor).log_()
        return logs.mul_(1 / MEL_SCALE).add_(MEL_LEVEL)

    def _audible(self, power: torch.Tensor) -> torch.Tensor:
        return power[:, self.config.rumble_bands :].sum(1)

    def _level(self, power: torch.Tensor) -> torch.Tensor:
        return _levels([self._audible(power)])[0]


def _levels(audible: list[torch.Tensor]) -> torch.Tensor:
    """For each utterance, the median of its loudest 200 ms, which a click cannot set."""
    padded = nn.utils.rnn.pad_sequence(audible, batch_first=True, padding_value=-1)
    loudest = padded.topk(min(padded.shape[1], _LEVEL_SUBFRAMES)).values
    return loudest.masked_fill_(loudest < 0, torch.nan).nanmedian(1).values


def _loudness(audible: torch.Tensor) -> np.ndarray:
    return audible.view(-1, SUBFRAMES).sum(1).add_(1e-12).log10_().mul_(10).cpu().numpy()


def to_power(mels: torch.Tensor) -> torch.Tensor:
    """Undo the logarithm and the scaling of `log_mels`."""
    return (mels - MEL_LEVEL).mul_(MEL_SCALE).exp_()


def mean_spectrum(mels: torch.Tensor) -> torch.Tensor:
    """[bands], over the louder subframes, so that it describes the voice and not the pauses."""
    weights = torch.sigmoid(8 * (mels.amax(1) - 1.2))
    return weights @ mels / (weights.sum() + 1e-6)
