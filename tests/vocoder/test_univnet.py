import json
import pickle
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from aligncli.corpus import Audio
from aligncli.errors import SetupError
from aligncli.vocoder.resynthesis import Resynthesiser
from aligncli.vocoder.univnet import UnivNet

transformers = pytest.importorskip("transformers")

UNUSUAL_MODEL = {
    "model_in_channels": 16,
    "kernel_predictor_hidden_channels": 16,
    "model_hidden_channels": 8,
    "num_mel_bins": 40,
    "resblock_stride_sizes": [5, 4, 3, 5],
    "resblock_kernel_sizes": [3, 5, 3, 3],
    "resblock_dilation_sizes": [[1], [1, 2], [1, 3, 9], [2]],
    "kernel_predictor_num_blocks": 2,
    "kernel_predictor_conv_size": 5,
    "leaky_relu_slope": 0.1,
}
UNUSUAL_MEL = {
    "sampling_rate": 22050,
    "num_mel_bins": 40,
    "hop_length": 300,
    "win_length": 1024,
    "filter_length": None,
    "fmin": 80,
    "fmax": 7600,
}


def publish(folder, model_settings, mel_settings):
    torch.manual_seed(0)
    model = transformers.UnivNetModel(transformers.UnivNetConfig(**model_settings)).eval()
    for layer in model.modules():
        # The library's own initial weights are so small that any output would be within 1e-4.
        if hasattr(layer, "reset_parameters"):
            layer.reset_parameters()
    features = transformers.UnivNetFeatureExtractor(**mel_settings)
    model.save_pretrained(folder)
    features.save_pretrained(folder)
    return folder, model, features


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("published"), {}, {})


@pytest.fixture(scope="module")
def unusual(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("unusual"), UNUSUAL_MODEL, UNUSUAL_MEL)


@pytest.fixture(params=["published", "unusual"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def folder(unusual, tmp_path):
    return shutil.copytree(unusual[0], tmp_path / "copy")


def test_the_waveform_matches_transformers(either):
    folder, theirs, _ = either
    ours = UnivNet.load(str(folder)).generator
    mel = torch.randn(2, 24, ours.config.mels)
    noise = torch.randn(2, 24, ours.config.noise_channels)
    with torch.no_grad():
        expected = theirs(mel, noise).waveforms
    assert expected.std() > 0.02
    torch.testing.assert_close(ours(mel, noise).flatten(1), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("old_names", [False, True])
def test_a_checkpoint_that_still_has_its_weight_norm_loads(tmp_path, old_names):
    folder, theirs, _ = publish(tmp_path, UNUSUAL_MODEL, UNUSUAL_MEL)
    mel, noise = torch.randn(1, 9, 40), torch.randn(1, 9, 16)
    theirs.apply_weight_norm()
    tensors = theirs.state_dict()
    for name in list(tensors):
        if name.endswith("original1"):
            tensors[name].mul_(3)  # a direction's own length must not matter
        if old_names:
            old = name.replace("parametrizations.weight.original", "weight_")
            tensors[old.replace("weight_0", "weight_g").replace("weight_1", "weight_v")] = (
                tensors.pop(name)
            )
    save_file(tensors, folder / "model.safetensors")
    ours = pickle.loads(pickle.dumps(UnivNet.load(str(folder))))  # as a spawned worker gets it
    expected = theirs(mel, noise).waveforms
    torch.testing.assert_close(ours.generator(mel, noise).flatten(1), expected, atol=1e-4, rtol=0)


def test_the_mel_matches_transformers(either):
    folder, _, features = either
    mel = UnivNet.load(str(folder)).transform
    samples = np.random.default_rng(0).normal(0, 0.1, 40 * mel.hop).astype(np.float32)
    samples[10 * mel.hop : 20 * mel.hop] = 0  # where the floors matter
    ours = torch.cat(list(mel.stream(np.array_split(samples, 7), chunk=9)))
    np.testing.assert_allclose(ours, features.mel_spectrogram(samples), atol=1e-4)


def test_chunked_equals_unchunked(either):
    vocoder = UnivNet.load(str(either[0]))
    mel = torch.randn(100, vocoder.transform.bands)
    whole, chunked = (torch.cat(list(vocoder.synthesise(mel.split(13), n))) for n in (100, 45))
    torch.testing.assert_close(chunked, whole, atol=1e-4, rtol=0)


@pytest.mark.parametrize("speakers", [None, [[(0.1, 0.3, "AA1")]]])
def test_it_speaks_at_its_own_rate(folder, speakers):
    audio = Audio.from_samples(np.random.default_rng(0).normal(0, 0.1, 8001), 16000)
    blocks = Resynthesiser.load(str(folder)).speak(audio, speakers, stereo=True)
    assert np.concatenate(list(blocks)).shape == (round(8001 * 22050 / 16000), 2)


def test_a_hub_name_fetches_no_pickle(folder, monkeypatch):
    def download(name, allow_patterns):
        assert name == "someone/univnet"
        assert all(file.endswith((".json", ".safetensors")) for file in allow_patterns)
        return folder

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert UnivNet.load("someone/univnet").transform.rate == 22050


def test_a_name_that_is_nothing_is_explained():
    with pytest.raises(SetupError, match="not bundled, griffin-lim or a folder"):
        UnivNet.load("no/such/folder")


def test_pickled_weights_are_refused(folder, unusual):
    (folder / "model.safetensors").unlink()
    torch.save(unusual[1].state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(SetupError, match="has no model.safetensors"):
        UnivNet.load(str(folder))


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("config.json", {"model_type": "bert"}, "model_type is bert"),
        ("config.json", {"model_hidden_channels": 9}, "size mismatch"),
        ("config.json", {"resblock_stride_sizes": None}, "cannot use"),
        ("preprocessor_config.json", {"hop_length": 256}, "disagree"),
        ("preprocessor_config.json", {"do_normalize": True}, "do_normalize"),
        ("preprocessor_config.json", {"sampling_rate": "fast"}, "cannot use"),
    ],
)
def test_settings_that_cannot_be_honoured_are_named(folder, file, change, cause):
    (folder / file).write_text(json.dumps(json.loads((folder / file).read_text()) | change))
    with pytest.raises(SetupError, match=cause):
        UnivNet.load(str(folder))


@pytest.mark.parametrize("file", ["config.json", "model.safetensors"])
def test_a_truncated_file_is_a_setup_error(folder, file):
    (folder / file).write_bytes((folder / file).read_bytes()[:50])
    with pytest.raises(SetupError, match="cannot use"):
        UnivNet.load(str(folder))
