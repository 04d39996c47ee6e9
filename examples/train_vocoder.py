"""Train the bundled vocoder on folders of 16 kHz FLAC speech.

    python examples/train_vocoder.py vocoder.safetensors LibriSpeech/train-clean-5 ...

The model card in aligncli/pretrained names the data and the steps behind the shipped weights.
"""

import argparse
import random
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from time import process_time

import soundfile
import torch
from torch import Tensor, nn

from aligncli.training.optimiser import orthogonal
from aligncli.vocoder.generator import Generator, GeneratorConfig
from aligncli.vocoder.network import Network
from aligncli.vocoder.vocoders import SourceFilter

CONFIG = GeneratorConfig(
    mels=80,
    noise_channels=4,
    channels=16,
    strides=(5, 8),
    kernel_sizes=(3, 3),
    dilations=((1, 3), (1, 3, 9, 27)),
    predictor_channels=48,
    predictor_blocks=2,
    predictor_kernel_size=1,
    front=(1, 2),
    fold=4,
    sources=2,
)
BATCH, FRAMES = 8, 64  # excerpts in a batch, and frames in each
EDGE = 3  # frames at each end that the loss skips, since their STFT windows see padding


def excerpt(path: Path, hop: int) -> Tensor:
    """[FRAMES, hop] from anywhere in the file, at a random level."""
    with soundfile.SoundFile(path) as file:
        file.seek(random.randrange(max(1, file.frames - FRAMES * hop)))
        samples = file.read(FRAMES * hop, "float32", fill_value=0)
    return torch.from_numpy(samples).view(FRAMES, hop) * 2 ** random.uniform(-2, 1)


def spectral_loss(made: Tensor, real: Tensor) -> Tensor:
    """Squared error of compressed magnitudes, at three resolutions and whatever the level."""
    pair = torch.stack([made, real])[:, :, EDGE:-EDGE].flatten(2)
    pair = pair / (real.std((1, 2))[:, None] + 3e-3)
    loss = torch.zeros(())
    for size in (256, 512, 1024):
        window = torch.hann_window(size) / size**0.5
        spectra = torch.fft.rfft(pair.unfold(-1, size, size // 3) * window)
        loudness = (spectra.real.square() + spectra.imag.square() + 1e-6) ** 0.2
        loss = loss + (loudness[0] - loudness[1]).square().mean()
    return 100 * loss


def fit(network: Network, loss: Callable[[], Tensor], steps: int, rate: float, out: Path) -> None:
    """Muon for the matrices and Adam for the rest. It saves the network every 100 steps."""
    matrices = {p: torch.zeros_like(p) for p in network.parameters() if p.ndim > 1}
    adam = torch.optim.Adam([p for p in network.parameters() if p.ndim == 1], betas=(0.9, 0.98))
    losses = []
    for step in range(1, steps + 1):
        now = rate * min(step / 50, 1, (steps + 1 - step) / (0.7 * steps))
        network.zero_grad()
        (value := loss()).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        adam.param_groups[0]["lr"] = now
        adam.step()
        for matrix, momentum in matrices.items():
            update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.08), 0.92).flatten(1)
            update = orthogonal(update, 5) * 0.2 * max(update.shape) ** 0.5  # the size of Adam's
            matrix.detach().mul_(1 - 0.05 * now).sub_(update.view_as(matrix), alpha=now)
        losses.append(value.item())
        if step % 100 == 0 or step == steps:
            print(f"step {step}: loss {fmean(losses[-100:]):.3f}, {process_time():.0f} s of CPU")
            network.save(out)


def train(paths: list[Path], steps: int, out: Path) -> None:
    generator = Generator(CONFIG)
    for parameter in generator.last.parameters():
        parameter.detach().mul_(0.05)  # start from the excitation, which is already intelligible
    vocoder = SourceFilter(generator)
    vocoder.iterations = 2  # with more, Griffin-Lim would hide what the generator gets wrong

    def loss() -> Tensor:
        real = torch.stack([excerpt(path, CONFIG.hop) for path in random.choices(paths, k=BATCH)])
        mel = vocoder.transform(real)
        noise, phase = torch.randn_like(real), torch.rand(BATCH, 1).double()
        excitation, _ = vocoder.tracker.excitation(vocoder.tracker(mel), noise, phase)
        latent = torch.randn(BATCH, FRAMES, CONFIG.noise_channels)
        made = vocoder.render(mel, generator.front(vocoder.normalise(mel)), latent, excitation)
        return spectral_loss(made, real)

    fit(generator, loss, steps, 3e-3, out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--steps", type=int, default=2500)
    args = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    train(sorted(p for f in args.folders for p in f.rglob("*.flac")), args.steps, args.out)
