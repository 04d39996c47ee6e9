from dataclasses import replace

import librosa
import numpy as np
import pytest
import torch
from scipy.stats import betabinom

from aligncli.acoustic.encoder import PRESETS, AlignmentEncoder
from aligncli.acoustic.features import FeatureConfig, FeatureExtractor
from aligncli.acoustic.inventory import Inventory
from aligncli.acoustic.layers import Conv
from aligncli.acoustic.model import Model, ModelConfig
from aligncli.acoustic.prior import beta_binomial_prior
from aligncli.acoustic.refiner import Refiner, RefinerConfig

BANDS, HOP, FRAME_SAMPLES = 40, 80, 160


@pytest.fixture(scope="module")
def features():
    return FeatureExtractor(FeatureConfig())


def test_the_prior_is_the_beta_binomial():
    assert beta_binomial_prior(torch.ones(4), 3).exp()[0].tolist() == pytest.approx(
        [2 / 3, 4 / 15, 1 / 15]
    )
    t = np.arange(1, 51)[:, None]
    wanted = betabinom.logpmf(np.arange(12), 11, 0.5 * t, 0.5 * (51 - t))
    np.testing.assert_allclose(
        beta_binomial_prior(torch.ones(50), 12, 0.5), wanted, rtol=1e-5, atol=1e-5
    )


def test_a_pause_stops_the_priors_clock():
    clock = torch.tensor([0.0] * 30 + [1] * 20 + [0] * 9 + [1] * 30)
    found = beta_binomial_prior(clock, 12)[clock > 0]
    torch.testing.assert_close(found, beta_binomial_prior(torch.ones(50), 12))


def test_scores_are_minus_the_temperature_times_the_distance():
    queries, keys = torch.randn(2, 9, 5, generator=torch.Generator().manual_seed(0))
    encoder = AlignmentEncoder(PRESETS["nemo"], BANDS, Inventory(["a"]))
    cosines = torch.cosine_similarity(queries[:, None], keys, dim=2)
    for name, wanted in ("l2", torch.cdist(queries, keys) ** 2), ("cosine", 1 - cosines):
        found = encoder.scores(queries, keys, name)
        torch.testing.assert_close(found, -encoder.temperature(name) * wanted)


def test_a_conv_equals_torchs():
    conv, x = Conv(4, 6, kernel=5, dilation=2), torch.randn(20, 4)
    weight = conv.weight.view(6, 5, 4).transpose(1, 2)
    wanted = torch.conv1d(x.T, weight, conv.bias, padding="same", dilation=2).T
    torch.testing.assert_close(conv(x), wanted)


@pytest.mark.parametrize("speaker", [False, True])
@pytest.mark.parametrize("preset", PRESETS)
def test_an_utterance_is_encoded_alike_in_any_batch(preset, speaker):
    torch.manual_seed(0)
    model = Model(ModelConfig(replace(PRESETS[preset], speaker=speaker), ["a", "b"], "letters"))
    mels = [3 * torch.randn(2 * frames, BANDS) for frames in (37, 1, 150, 6)]
    together, spans = model.encode(mels)
    for one, span in zip(mels, spans, strict=True):
        alone, (own,) = model.encode([one])
        torch.testing.assert_close(together[slice(*span)], alone[slice(*own)], atol=1e-4, rtol=1e-4)


def test_the_filters_are_librosas(features):
    wanted = librosa.filters.mel(sr=16000, n_fft=256, n_mels=40, fmin=80, norm=None)
    np.testing.assert_allclose(features.filterbank.T, wanted, atol=1e-6)


def test_a_click_lands_in_the_subframe_that_covers_it(features):
    samples = torch.zeros(20 * FRAME_SAMPLES + 1)
    samples[11 * HOP + HOP // 2] = 1
    power = features.mel_power(samples.numpy()).sum(1)
    assert len(power) == 42 and power.argmax() == 11
    assert float(power[10] / power[12]) == pytest.approx(1, abs=1e-4)


def test_mels_ignore_gain_and_a_constant_offset(features):
    samples = torch.randn(8000, generator=torch.Generator().manual_seed(0))
    plain, changed = (features(x.numpy()).mels for x in (samples, samples / 100 + 0.3))
    torch.testing.assert_close(
        changed[2:-2] - changed[50, 9], plain[2:-2] - plain[50, 9], atol=0.01, rtol=0
    )
    assert abs(changed[2:-2].mean() - plain[2:-2].mean()) < 0.05


@pytest.mark.parametrize("frames", [1, 4000, 4001, 6001, 9999])
def test_blocks_cover_each_frame_once(features, frames):
    samples = np.random.default_rng(0).standard_normal(frames * FRAME_SAMPLES, np.float32)
    found = [block.loudness for block in features.blocks(np.array_split(samples, 7), 52)]
    np.testing.assert_allclose(np.concatenate(found), features(samples).loudness, atol=1e-3)


def test_a_speechless_block_is_not_lifted_to_the_level_of_speech(features):
    gains = np.float32([0.01, 0.01, 0.01, 1, 0.5, 0.01, 0.01])
    samples = np.random.default_rng(0).standard_normal(320_000 * len(gains), np.float32)
    blocks = features.blocks([samples * gains.repeat(320_000)], 0)
    levels = np.array([float(block.mels.mean()) for block in blocks]) * 40 / np.log(10)
    assert levels - levels[3] == pytest.approx([-28, -28, -28, 0, 0, -28], abs=0.5)


def test_a_convolution_may_give_its_channels_first(monkeypatch):
    """As ROCm's does."""
    model = Model(ModelConfig(PRESETS["residual"], ["a", "b"], "letters", mixed_precision=False))
    mels, conv2d = torch.randn(200, BANDS), torch.conv2d
    wanted = model.encode_one(mels)
    monkeypatch.setattr(torch, "conv2d", lambda *arguments: conv2d(*arguments).contiguous())
    torch.testing.assert_close(model.encode_one(mels), wanted, atol=1e-4, rtol=1e-4)


def test_the_median_shift_is_that_of_a_sharp_peak_within_the_room():
    refiner = Refiner(RefinerConfig(), BANDS, 2, 8)
    logits = torch.zeros(2, len(refiner.shifts))
    logits[:, 2], logits[:, 15] = 60, 30
    found = refiner.median_shift(logits, torch.tensor([[9, 9], [3, 9]]))
    assert found.tolist() == pytest.approx(refiner.shifts[[2, 15]].tolist(), abs=0.03)


def test_only_stress_and_tone_share_a_base_phone():
    inventory = Inventory(["AH0", "AH1", "a˥˩", "ˈa", "2", "T", "2:", "9:"])
    bases = [inventory.base_labels[base] for base in inventory.bases]
    assert bases == ["", "AH", "AH", "a", "a", "2", "T", "2:", "9:"]
