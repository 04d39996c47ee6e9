"""Train the bundled vocoder on English corpora: on their own mels, and on the mel decoder's.

    python examples/train_vocoder.py vocoder.safetensors LibriSpeech/train-clean-5 ...

The model card in aligncli/pretrained names the data and the steps behind the shipped weights.
"""

import argparse
import random
from math import pi
from pathlib import Path

import torch
import torch.nn.functional as F
from fitting import fit
from torch import Tensor
from train_mel_decoder import examples, utterances

from aligncli.aligner import Aligner
from aligncli.corpus import Utterance
from aligncli.vocoder.decoder import BUNDLED_DECODER, Decoder
from aligncli.vocoder.generator import EXCITATION_TAPS, OUTPUT_TAPS, Generator, GeneratorConfig
from aligncli.vocoder.vocoders import SourceFilter

TRANSFORM = SourceFilter.transform
CONFIG = GeneratorConfig(
    mels=2 * TRANSFORM.bands,  # the speech's and the excitation's
    noise_channels=32,
    channels=160,
    strides=(4,),
    kernel_sizes=(3,),
    dilations=((1, 3),),
    predictor_channels=192,
    predictor_blocks=3,
    predictor_kernel_size=1,
    fold=40,
    depthwise=True,
    excited=True,
)
FRAMES = 56  # in an excerpt
EDGE = 3  # frames at each end that the losses skip, since they were made from padding
DECODED_UTTERANCES = 400  # about 50 minutes: the decoder's mels vary far less than real ones


def filter_bank(taps: int, dispersion: float = 0.0) -> Tensor:
    """[channels, taps, fold]: a cosine and a sine filter for each band, narrower at low pitch.

    The lowest bands lag the highest by `dispersion` samples. That spreads each pulse out as a
    vocal tract does, without which the waveform's peaks are a quarter higher than real ones.
    """
    widths = torch.linspace(45, 155, CONFIG.channels // 2)[:, None]  # in Hz: they sum to 8,000
    centres, length = widths.cumsum(0) - widths / 2, taps * CONFIG.fold
    time, decay = torch.arange(length) - (length - 1) / 2, (-centres / 1000).exp()
    delay = dispersion * (decay - 0.5)
    lag = dispersion * (1000 * (1 - decay) - centres / 2)  # the delay's integral over frequency
    spans = (TRANSFORM.rate / widths).clamp(max=OUTPUT_TAPS * CONFIG.fold)
    windows = (pi * ((time - delay) / spans).clamp(-0.5, 0.5)).cos().square()
    phases = 2 * pi * (centres * time - lag) / TRANSFORM.rate
    filters = torch.cat([windows * phases.cos(), windows * phases.sin()])
    return F.normalize(filters).unflatten(1, (taps, -1))


@torch.no_grad()
def untrained() -> Generator:
    """It starts by passing the excitation quietly, band by band, whatever the mel says."""
    generator = Generator(CONFIG)
    # The two ends stay fixed: learning them gained nothing in trials. Their scales keep the
    # gated units' tanh nearly linear, and let open gates reach full level.
    generator.analysis.weight.copy_(0.3 * filter_bank(EXCITATION_TAPS, dispersion=80).mT)
    generator.last.weight.copy_(4 * filter_bank(OUTPUT_TAPS).flip(1).permute(2, 0, 1))
    for end in (generator.analysis, generator.last):
        end.requires_grad_(False).bias.zero_()

    (block,) = generator.blocks
    kernels, biases, layers = block.predictor.kernels, block.predictor.biases, len(block.layers)
    block.layers[0].weight.mul_(0.05)  # little noise joins the excitation
    kernels.weight.mul_(0.1)
    biases.weight.mul_(0.3)
    for layer in (block.layers[0], kernels, biases):
        layer.bias.zero_()
    kernels.bias.view(layers, 2, CONFIG.channels, 3)[:, 1, :, 1] = 1  # values: the middle tap
    biases.bias.view(layers, 2, -1)[:, 0] = torch.tensor([[-5], [-7]])  # gates: nearly shut
    return generator


def recorded(chosen: list[Utterance]) -> Tensor:
    """[frames, hop]: all the speech end to end, in float16 to save memory."""
    each = (torch.from_numpy(u.open_audio().read(TRANSFORM.rate)).half() for u in chosen)
    return torch.cat([x[: len(x) - len(x) % TRANSFORM.hop] for x in each]).view(-1, TRANSFORM.hop)


def decoded(chosen: list[Utterance]) -> Tensor:
    """[frames, bands]: the mels that `resynth` makes from their alignments, end to end."""
    decoder = Decoder.load(BUNDLED_DECODER)
    aligned = examples(chosen, Aligner.load())
    return torch.cat([mel for x in aligned for mel in decoder.stream(x.track, x.voice)])


def excerpts(frames: Tensor, count: int) -> Tensor:
    return frames[torch.randint(len(frames) - FRAMES, (count, 1)) + torch.arange(FRAMES)].float()


def log_gains(count: int) -> Tensor:
    """From -35 to +9 dB, and mostly near the top."""
    return 1 - 5 * torch.rand(count, 1, 1) ** 2


def augmented(samples: Tensor) -> Tensor:
    """At any level. One excerpt in 8 is low-passed, and one in 32 is cut by digital silence."""
    count, flat = len(samples), samples.flatten(1)
    spectrum, chance = torch.fft.rfft(flat), torch.rand(count, 1)
    cutoff = torch.where(chance < 1 / 8, 0.4 + 0.6 * torch.rand(count, 1), 1)
    flat = torch.fft.irfft(spectrum * (torch.linspace(0, 1, spectrum.shape[1]) <= cutoff))
    end = torch.where(chance > 31 / 32, torch.rand(count, 1), 1)
    flat = flat * (torch.linspace(0, 1, flat.shape[1]) <= end)
    return (flat.view_as(samples) * log_gains(count).exp()).clamp(-1, 1)


def spectral_loss(made: Tensor, real: Tensor) -> Tensor:
    """Squared error of compressed magnitudes, at three resolutions and whatever the level."""
    level = real.std((1, 2))[:, None] + 1e-3

    def loudness(samples: Tensor, size: int) -> Tensor:
        frames = (samples[:, EDGE:-EDGE].flatten(1) / level).unfold(-1, size, size // 3)
        spectra = torch.fft.rfft(frames * (torch.hann_window(size) / size**0.5))
        return (spectra.real.square() + spectra.imag.square() + 1e-6) ** 0.2

    return sum(F.mse_loss(loudness(made, n), loudness(real, n)) for n in (256, 512, 1024))


def mel_loss(made: Tensor, mel: Tensor) -> Tensor:
    """L1 on log-mels, weighted towards the loud bands. It needs no real waveform."""
    weights = 0.1 + 0.8 * (0.3 * mel).exp() / mel.exp().mean((1, 2), keepdim=True) ** 0.3
    return (weights * (TRANSFORM(made) - mel).abs())[:, EDGE:-EDGE].mean()


def train(samples: Tensor, mels: Tensor, steps: int, batch: int, out: Path) -> None:
    """On torch's default device. A quarter of each batch is the decoder's `mels`."""
    vocoder = SourceFilter(untrained())

    def loss() -> Tensor:
        real = augmented(excerpts(samples, batch - batch // 4))
        synthetic = excerpts(mels, batch // 4) + log_gains(batch // 4)
        mel = torch.cat([TRANSFORM(real), synthetic.exp().clamp(min=TRANSFORM.floor).log()])
        noise, phase = torch.randn(batch, FRAMES, CONFIG.hop), torch.rand(batch, 1).double()
        excitation, _ = vocoder.tracker.excitation(vocoder.tracker(mel), noise, phase)
        made = vocoder.render(mel, torch.randn(batch, FRAMES, CONFIG.noise_channels), excitation)
        return 10 * spectral_loss(made[: len(real)], real) + 2 * mel_loss(made, mel)

    fit(vocoder.generator, loss, steps, 1.5e-3, out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--steps", type=int, default=15000)
    parser.add_argument("--batch", type=int, default=8, help="excerpts; a GPU can take 256")
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    speech = [utterance for corpus in args.corpora for utterance in utterances(corpus)]
    some = random.sample(speech, min(DECODED_UTTERANCES, len(speech)))
    data = recorded(speech).to(args.device), decoded(some).to(args.device)
    with torch.device(args.device):
        train(*data, args.steps, args.batch, args.out)
