"""Pitch, read from the ripple that harmonics leave in a mel, and a source signal at that pitch."""

from collections.abc import Iterable, Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from aligncli.vocoder.mel import Mel
from aligncli.vocoder.streams import noise, overlapped

LOWEST, STEPS_PER_OCTAVE, STEPS = 60.0, 96, 288  # a pitch is one of these steps, up to 480 Hz
RESOLVED_BANDS = 44  # of the bundled 80: above them a band spans several harmonics
VOICED = 0.55  # the salience at which a frame is as likely voiced as not


def hertz(step: Tensor) -> Tensor:
    return LOWEST * 2 ** (step / STEPS_PER_OCTAVE)


def pulses(frequency: Tensor, start: Tensor, mel: Mel) -> Tensor:
    """[frames, hop] of equal harmonics with unit power, given each frame's first phase in turns."""
    step = (frequency / mel.rate)[..., None]
    turns = start[..., None] + step * torch.arange(mel.hop)
    turns, count = (turns - turns.round()).float(), (0.5 / step).floor().float()
    odd = 2 * count + 1
    return (odd * torch.sinc(odd * turns) / torch.sinc(turns) - 1) / (2 * count).sqrt()


def _ripple(mel: Tensor) -> Tensor:
    """What is left of [frames, bands] without its envelope."""
    return mel - F.avg_pool1d(mel, 9, 1, 4, count_include_pad=False)


class Pitch:
    context = 2

    def __init__(self, mel: Mel) -> None:
        self.mel = mel
        frequency = hertz(torch.arange(STEPS, dtype=torch.float64))[:, None]
        steady = pulses(frequency, frequency * torch.arange(24) * mel.hop / mel.rate, mel)
        levels = mel(steady)[:, 4:-4].exp().mean(1)
        levels = (levels + 0.1 * levels.mean(1, keepdim=True)).log()  # real valleys are shallow
        self.combs = levels - levels[:, -16:].mean(1, keepdim=True)  # [steps, bands]
        self.taper = torch.linspace(1, 0.2, RESOLVED_BANDS)
        self.templates = F.normalize(self._low_ripple(self.combs))

    def _low_ripple(self, mel: Tensor) -> Tensor:
        return _ripple(mel)[..., :RESOLVED_BANDS] * self.taper

    def combs_at(self, steps: Tensor) -> Tensor:
        """[frames] of fractional steps to [frames, bands]: what harmonics add to an envelope."""
        steps = steps.clamp(0, STEPS - 1.001)
        return self.combs[steps.long()].lerp(self.combs[steps.long() + 1], steps[:, None] % 1)

    def __call__(self, mel: Tensor) -> Tensor:
        """[frames, bands] to [frames, 2]: the pitch step, and how voiced the frame is in 0..1."""
        match = F.normalize(self._low_ripple(mel), dim=-1, eps=1.5) @ self.templates.T
        # The neighbours vote for a region, which prevents octave jumps; the frame picks within it.
        votes = F.avg_pool1d(F.max_pool1d(match, 9, 1, 4).mT, 2 * self.context + 1, 1, self.context)
        salience, step = ((match + votes.mT) / 2).max(-1)
        return torch.stack([step, torch.sigmoid((salience - VOICED) * 15)], -1)

    def source(self, pitch: Tensor, hiss: Tensor, phase: Tensor) -> tuple[Tensor, Tensor]:
        """[frames, hop, 2], and the phase at the end.

        The first signal is pulses where voiced and `hiss` elsewhere; the second is `hiss` alone.
        """
        frequency, voicing = hertz(pitch[..., 0].double()), pitch[..., 1:]
        advance = frequency * self.mel.hop / self.mel.rate
        ends = phase + advance.cumsum(-1)
        buzz = pulses(frequency, ends - advance, self.mel)
        mixed = voicing * buzz + (1.05 - voicing) * hiss
        return torch.stack([mixed, hiss], -1), ends[..., -1:] % 1

    def stream(self, mels: Iterable[Tensor], chunk: int) -> Iterator[Tensor]:
        """The source signal for a stream of mels, its phase carried from chunk to chunk."""
        pitches = overlapped(self, mels, context=self.context, chunk=chunk)
        phase = torch.zeros(1, dtype=torch.float64)

        def carry_on(pitch: Tensor, hiss: Tensor) -> Tensor:
            nonlocal phase
            samples, phase = self.source(pitch, hiss, phase)
            return samples

        return overlapped(carry_on, pitches, noise(self.mel.hop), context=0, chunk=chunk)
