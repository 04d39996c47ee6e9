from itertools import count, islice

import librosa
import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from aligncli.corpus import Audio
from aligncli.errors import SetupError
from aligncli.vocoder import weights
from aligncli.vocoder.mel import Mel
from aligncli.vocoder.pitch import Pitch, hertz
from aligncli.vocoder.resynthesis import Resynthesiser
from aligncli.vocoder.vocoders import SourceFilter

MEL = Mel()


@pytest.fixture(scope="module", params=["bundled", "griffin-lim"])
def resynthesiser(request):
    return Resynthesiser.load(request.param)


@pytest.fixture
def speech(example):
    return Audio.open(min(example.rglob("*.flac"))).read(MEL.rate)[: 2 * MEL.rate]


def mel_of(samples):
    return torch.cat(list(MEL.stream([samples])))


def round_trip(resynthesiser, samples, rate=MEL.rate):
    return np.concatenate(list(resynthesiser.speak(Audio.from_samples(samples, rate))))[:, 0]


def test_the_filters_are_librosas():
    expected = librosa.filters.mel(sr=16000, n_fft=640, n_mels=80)
    np.testing.assert_allclose(MEL.filters, expected, atol=1e-7)


@pytest.mark.parametrize("frames", [1, 2, 30])
def test_a_spectrum_turns_back_into_its_samples(frames):
    samples = torch.randn(frames, MEL.hop, generator=torch.manual_seed(0))
    torch.testing.assert_close(MEL.samples(MEL.spectrum(samples)), samples, atol=1e-5, rtol=0)


@pytest.mark.parametrize("frequency", [85, 120, 210, 340])
def test_pitch_is_read_from_the_mel(frequency):
    saw = np.arange(8000) * frequency / MEL.rate % 1 - 0.5
    step, voicing = Pitch(MEL)(mel_of(saw.astype(np.float32)))[5:-5].T
    np.testing.assert_allclose(hertz(step), frequency, rtol=0.02)
    assert voicing.min() > 0.9


def test_noise_is_unvoiced():
    noise = np.random.default_rng(0).standard_normal(16000, np.float32)
    assert Pitch(MEL)(mel_of(noise))[:, 1].mean() < 0.2


def test_the_round_trip_keeps_the_mel_and_the_peak(resynthesiser, speech):
    made = round_trip(resynthesiser, speech)
    wanted, got = mel_of(speech).exp(), mel_of(made).exp()
    assert (got - wanted).norm() < 0.15 * wanted.norm()
    assert abs(made).max() < 1.5 * abs(speech).max()


def test_chunked_equals_unchunked(resynthesiser, speech):
    mel = mel_of(np.tile(speech, 2))
    whole = torch.cat(list(resynthesiser.vocoder.speak([mel], len(mel))))
    chunked = torch.cat(list(resynthesiser.vocoder.speak(mel.split(37), 90, threads=2)))
    torch.testing.assert_close(chunked, whole, atol=1e-4, rtol=0)


def test_an_endless_mel_is_read_only_a_little_ahead(resynthesiser):
    taken = count()
    endless = (torch.full((10, MEL.bands), -5.0) for _ in taken)
    assert sum(map(len, islice(resynthesiser.vocoder.speak(endless, 50), 8))) == 400
    assert next(taken) * 10 < 600


@pytest.mark.parametrize(("length", "rate"), [(1, 48000), (159, 16000), (4411, 44100), (801, 8000)])
def test_silence_of_any_length_stays_silent_and_as_long(resynthesiser, length, rate):
    made = round_trip(resynthesiser, np.zeros(length), rate)
    assert len(made) == max(1, round(length * MEL.rate / rate))
    assert abs(made).max() < 1e-4


def test_the_bundled_weights_are_small():
    sizes = [path.stat().st_size for path in weights.PRETRAINED.glob("vocoder*.safetensors")]
    assert len(sizes) == 2 and sum(sizes) <= 12e6


def test_weights_in_another_format_are_refused(tmp_path):
    save_file({"x": torch.zeros(1)}, tmp_path / "v.safetensors", {"format_version": "0"})
    with pytest.raises(SetupError, match="version 1"):
        SourceFilter.load(tmp_path / "v.safetensors")
