from itertools import count, islice

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from aligncli.corpus import Audio
from aligncli.errors import SetupError
from aligncli.vocoder.decoder import Decoder, DecoderConfig
from aligncli.vocoder.generator import Generator
from aligncli.vocoder.mel import MelTransform
from aligncli.vocoder.pitch import PitchTracker, hertz
from aligncli.vocoder.resynthesis import Resynthesiser
from aligncli.weights import PRETRAINED

TRANSFORM = MelTransform()


@pytest.fixture(scope="module", params=["bundled", "griffin-lim"])
def resynthesiser(request):
    return Resynthesiser.load(request.param)


@pytest.fixture
def speech(example):
    return Audio.open(min(example.rglob("*.flac"))).read(TRANSFORM.rate)[: 2 * TRANSFORM.rate]


def mel_of(samples):
    return torch.cat(list(TRANSFORM.stream([samples])))


def round_trip(resynthesiser, samples, rate=TRANSFORM.rate):
    return np.concatenate(list(resynthesiser.speak(Audio.from_samples(samples, rate))))[:, 0]


@pytest.mark.parametrize("channels_last", [False, True])
def test_the_memory_layout_of_a_convolutions_output_does_not_matter(speech, channels_last):
    """It differs between backends, such as ROCm's and the CPU's."""

    def force(module, inputs, output):
        if isinstance(module, torch.nn.Conv1d | torch.nn.ConvTranspose1d):
            return output.mT.contiguous().mT if channels_last else output.contiguous()

    def said():
        blocks = resynthesiser.speak(
            Audio.from_samples(speech[:8000], 16000), [[(0.1, 0.4, "AA1")]]
        )
        return mel_of(np.concatenate(list(blocks))[:, 0])

    resynthesiser = Resynthesiser.load("bundled")
    expected = said()
    with torch.nn.modules.module.register_module_forward_hook(force):
        torch.testing.assert_close(said(), expected, atol=0.01, rtol=0)


@pytest.mark.parametrize("frames", [1, 2, 30])
def test_a_spectrum_turns_back_into_its_samples(frames):
    samples = torch.randn(frames, TRANSFORM.hop, generator=torch.manual_seed(0))
    torch.testing.assert_close(TRANSFORM.istft(TRANSFORM.stft(samples)), samples, atol=1e-5, rtol=0)


@pytest.mark.parametrize("frequency", [85, 120, 210, 340])
def test_pitch_is_read_from_the_mel(frequency):
    saw = np.arange(8000) * frequency / TRANSFORM.rate % 1 - 0.5
    step, voicing = PitchTracker(TRANSFORM)(mel_of(saw.astype(np.float32)))[5:-5].T
    np.testing.assert_allclose(hertz(step), frequency, rtol=0.02)
    assert voicing.min() > 0.9


def test_noise_is_unvoiced():
    noise = np.random.default_rng(0).standard_normal(16000, np.float32)
    assert PitchTracker(TRANSFORM)(mel_of(noise))[:, 1].mean() < 0.2


def test_the_round_trip_keeps_the_mel_and_the_peak(resynthesiser, speech):
    made = round_trip(resynthesiser, speech)
    wanted, got = mel_of(speech).exp(), mel_of(made).exp()
    assert (got - wanted).norm() < 0.15 * wanted.norm()
    assert abs(made).max() < 1.5 * abs(speech).max()


def test_the_bundled_vocoders_waveform_is_its_generators_output(speech):
    resynthesiser, outputs = Resynthesiser.load("bundled"), []
    resynthesiser.vocoder.generator.register_forward_hook(lambda *call: outputs.append(call[-1]))
    np.testing.assert_array_equal(round_trip(resynthesiser, speech), outputs[0].flatten())


def test_chunked_equals_unchunked(resynthesiser, speech):
    mel = mel_of(np.tile(speech, 2))
    whole = torch.cat(list(resynthesiser.vocoder.synthesise([mel], len(mel))))
    chunked = torch.cat(list(resynthesiser.vocoder.synthesise(mel.split(37), 90, threads=2)))
    torch.testing.assert_close(chunked, whole, atol=1e-4, rtol=0)


def test_an_endless_mel_is_read_only_a_little_ahead(resynthesiser):
    taken = count()
    endless = (torch.full((10, TRANSFORM.bands), -5.0) for _ in taken)
    assert sum(map(len, islice(resynthesiser.vocoder.synthesise(endless, 50), 8))) == 400
    assert next(taken) * 10 < 600


@pytest.mark.parametrize(("length", "rate"), [(1, 48000), (159, 16000), (4411, 44100), (801, 8000)])
def test_silence_of_any_length_stays_silent_and_as_long(resynthesiser, length, rate):
    made = round_trip(resynthesiser, np.zeros(length), rate)
    assert len(made) == max(1, round(length * TRANSFORM.rate / rate))
    assert abs(made).max() < 1e-4


def test_the_bundled_weights_are_small():
    sizes = [path.stat().st_size for path in PRETRAINED.glob("vocoder*.safetensors")]
    assert len(sizes) == 2 and sum(sizes) <= 12e6


def test_a_saved_network_loads(tmp_path):
    saved = Decoder(DecoderConfig(8, (1,), 8, (1,))).half().float()
    saved.save(tmp_path / "d.safetensors")
    loaded = Decoder.load(tmp_path / "d.safetensors")
    torch.testing.assert_close(loaded.state_dict(), saved.state_dict(), atol=0, rtol=0)


def test_weights_in_another_format_are_refused(tmp_path):
    save_file({"x": torch.zeros(1)}, tmp_path / "v.safetensors", {"format_version": "0"})
    with pytest.raises(SetupError, match="version 1"):
        Generator.load(tmp_path / "v.safetensors")
