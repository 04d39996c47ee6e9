import numpy as np
import torch

from aligncli.acoustic.features import FeatureConfig, FeatureExtractor


def test_a_batch_gives_what_each_utterance_gives_alone():
    extractor, rng = FeatureExtractor(FeatureConfig()), np.random.default_rng(0)
    lengths = [160, 1, 300_001, 1600, 3199, 48_000]
    utterances = [rng.normal(0, 10 ** -rng.uniform(0, 4), n).astype(np.float32) for n in lengths]
    for samples, (mels, _, loudness) in zip(utterances, extractor.batch(utterances), strict=True):
        audio = torch.nn.functional.pad(torch.from_numpy(samples), (88, 88 + -len(samples) % 160))
        spectrum = torch.stft(audio, 256, 80, 256, extractor.window, False, return_complex=True)
        power = spectrum.abs().square().T @ extractor.filterbank
        audible = power[:, 2:].sum(1)
        level = audible.sort().values[-40:].median()
        torch.testing.assert_close(mels, (power / (level + 1e-12) + 3e-8).log() / 4 + 3)
        decibels = 10 * (audible[::2] + audible[1::2] + 1e-12).log10()
        np.testing.assert_allclose(loudness, decibels, atol=1e-3)
