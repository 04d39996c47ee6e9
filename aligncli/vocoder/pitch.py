"""Pitch tracking on a mel spectrogram, and the excitation signal of a source-filter vocoder.

A voiced frame's harmonics leave a comb across the low mel bands. The tracker matches that
against the comb of a pulse train at each candidate pitch. The bundled networks were trained with
the constants here, so changing one means training them again.
"""

from collections.abc import Iterable, Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from aligncli.vocoder.mel import MelTransform
from aligncli.vocoder.streams import overlapped, white_noise

LOWEST_HZ, STEPS_PER_OCTAVE, STEPS = 60.0, 96, 288  # a pitch is one of these steps, up to 480 Hz
RESOLVED_BANDS = 44  # of the bundled 80: above them a band spans several harmonics
VOICING_THRESHOLD = 0.55  # the salience at which a frame is as likely voiced as not


def hertz(step: Tensor) -> Tensor:
    return LOWEST_HZ * 2 ** (step / STEPS_PER_OCTAVE)


def pulse_train(frequency: Tensor, start: Tensor, transform: MelTransform) -> Tensor:
    """[frames, hop] of band-limited pulses with unit power, from each frame's phase in cycles."""
    step = (frequency / transform.rate)[..., None]
    cycles = start[..., None] + step * torch.arange(transform.hop)
    cycles, harmonics = (cycles - cycles.round()).float(), (0.5 / step).floor().float()
    odd = 2 * harmonics + 1  # the Dirichlet kernel sums the harmonics in closed form
    return (odd * torch.sinc(odd * cycles) / torch.sinc(cycles) - 1) / (2 * harmonics).sqrt()


class PitchTracker:
    context = 2  # frames on each side that smooth the estimate

    def __init__(self, transform: MelTransform) -> None:
        self.transform = transform
        frequency = hertz(torch.arange(STEPS, dtype=torch.float64))[:, None]
        starts = frequency * torch.arange(24) * transform.hop / transform.rate
        levels = transform(pulse_train(frequency, starts, transform))[:, 4:-4].exp().mean(1)
        # In real speech, noise fills the valleys between harmonics to about 20 dB down.
        levels = (levels + 0.1 * levels.mean(1, keepdim=True)).log()
        self.combs = levels - levels[:, -16:].mean(1, keepdim=True)  # [steps, bands]
        self.taper = torch.linspace(1, 0.2, RESOLVED_BANDS)  # low harmonics are the clearest
        self.templates = F.normalize(self._fine_structure(self.combs))

    def _fine_structure(self, mel: Tensor) -> Tensor:
        """The low bands of [frames, bands], less their spectral envelope."""
        envelope = F.avg_pool1d(mel, 9, 1, 4, count_include_pad=False)
        return (mel - envelope)[..., :RESOLVED_BANDS] * self.taper

    def combs_at(self, steps: Tensor) -> Tensor:
        """[frames] of fractional steps to [frames, bands]: what harmonics add to an envelope."""
        steps = steps.clamp(0, STEPS - 1.001)
        return self.combs[steps.long()].lerp(self.combs[steps.long() + 1], steps[:, None] % 1)

    def __call__(self, mel: Tensor) -> Tensor:
        """[frames, bands] to [frames, 2]: the pitch step, and how voiced the frame is in 0..1."""
        # A large eps keeps a faint comb from being normalised into a good match.
        match = F.normalize(self._fine_structure(mel), dim=-1, eps=1.5) @ self.templates.T
        # The neighbours vote for a region, which prevents octave jumps; the frame picks within it.
        votes = F.avg_pool1d(F.max_pool1d(match, 9, 1, 4).mT, 2 * self.context + 1, 1, self.context)
        salience, step = ((match + votes.mT) / 2).max(-1)
        return torch.stack([step, torch.sigmoid((salience - VOICING_THRESHOLD) * 15)], -1)

    def excitation(self, pitch: Tensor, noise: Tensor, phase: Tensor) -> tuple[Tensor, Tensor]:
        """[frames, hop] of pulses where voiced and `noise` elsewhere, and the phase at the end.

        Its level and its spectrum are flat: all that it takes from the mel is the pitch.
        """
        frequency, voicing = hertz(pitch[..., 0].double()), pitch[..., 1:]
        advance = frequency * self.transform.hop / self.transform.rate
        ends = phase + advance.cumsum(-1)
        pulses = pulse_train(frequency, ends - advance, self.transform)
        mixed = voicing * pulses + (1.05 - voicing) * noise  # voiced speech has some breath too
        return mixed, ends[..., -1:] % 1

    def stream(self, mels: Iterable[Tensor], chunk: int) -> Iterator[Tensor]:
        """The excitation for a stream of mels, its phase carried from chunk to chunk."""
        pitches = overlapped(self, mels, context=self.context, chunk=chunk)
        phase = torch.zeros(1, dtype=torch.float64)

        def excite(pitch: Tensor, noise: Tensor) -> Tensor:
            nonlocal phase
            samples, phase = self.excitation(pitch, noise, phase)
            return samples

        return overlapped(excite, pitches, white_noise(self.transform.hop), context=0, chunk=chunk)
