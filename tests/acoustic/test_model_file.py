import json
import os
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import save

from aligncli import Aligner, SetupError
from aligncli.acoustic.costs import SearchCosts
from aligncli.acoustic.encoder import PRESETS
from aligncli.acoustic.features import FeatureConfig
from aligncli.acoustic.model import Model, ModelConfig
from aligncli.acoustic.model_file import BUNDLED, load_model, model_bytes
from aligncli.acoustic.refiner import RefinerConfig
from aligncli.weights import read_weights, weights_bytes

RELEASE = "6332179"  # 0.1.0, which wrote format 1


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    path = tmp_path_factory.mktemp("good") / "model"
    path.write_bytes(model_bytes(load_model(BUNDLED)))
    return path


def edited(change):
    def content(path):
        header, weights = read_weights(path)
        change(header, weights)
        return weights_bytes(header, weights)

    return content


def tail_zeroed(path):
    content = path.read_bytes()
    return content[: len(content) * 9 // 10].ljust(len(content), b"\0")


def test_a_model_comes_back_whole_with_its_own_settings(tmp_path):
    config = replace(
        ModelConfig(PRESETS["nemo"], ["n", "u", "ɲ"], "dictionary", "cosine"),
        dictionary={"ñu": (("ɲ", "u"), ("n", "u"))},
        features=FeatureConfig(sample_rate=8000, window=200, bands=24),
        refiner=RefinerConfig(width=8, dilations=(3,), max_shift=4),
        costs=SearchCosts(pause=7),
    )
    model = Model(config)
    model.features.filterbank.mul_(2)
    (tmp_path / "model").write_bytes(model_bytes(model))
    loaded = load_model(tmp_path / "model")
    assert loaded.config.dictionary == config.dictionary and loaded.config.costs.pause == 7
    assert loaded.features.filterbank.shape == (101, 24) and loaded.refiner.max_shift == 4
    assert model_bytes(loaded) == model_bytes(model)


@pytest.mark.parametrize(
    "content, cause",
    [
        (lambda _: b"", "not an aligncli model"),
        (lambda path: path.read_bytes()[:-100], "not an aligncli model"),
        (lambda _: save({"weight": torch.ones(2)}), "not an aligncli model"),
        (lambda _: b"\x80\x04cos\nsystem\n.", "not an aligncli model"),
        (tail_zeroed, "checksum"),
        (lambda path: path.read_bytes().replace(b"16000", b"18000"), "checksum"),
        (edited(lambda header, _: header.update(format_version=3)), "format version 3"),
        (edited(lambda header, _: header["config"].pop("phones")), "damaged"),
        (edited(lambda header, _: header["config"]["costs"].pop("skip")), "damaged"),
        (edited(lambda h, _: h["config"]["encoder"].update(context_width=10**6)), "damaged"),
        (edited(lambda _, weights: weights.pop("refiner.before")), "damaged"),
        (edited(lambda _, weights: weights["refiner.before"].fill_(torch.nan)), "not numbers"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(good, tmp_path, content, cause):
    (tmp_path / "model").write_bytes(content(good))
    with pytest.raises(SetupError, match=cause):
        load_model(tmp_path / "model")


def test_loading_leaves_the_callers_random_numbers_alone():
    state = torch.get_rng_state()
    load_model(BUNDLED)
    assert torch.equal(torch.get_rng_state(), state)


IN_THE_RELEASE = """
import json, sys
from pathlib import Path
from aligncli import Aligner
from aligncli.acoustic.encoder import PRESETS
from aligncli.corpus import read_corpus
from aligncli.training.train import train
from aligncli.training.workshop import Settings

corpus, found = Path(sys.argv[1]), {}
settings = Settings(effort=0.5, device="cpu")
train(read_corpus(corpus), Path("letters"), "letters", encoder=PRESETS["nemo"], settings=settings)
for name in "letters", "aligncli/pretrained/english.safetensors":
    aligned = Aligner.load(name).align(corpus / "wind.flac", (corpus / "wind.txt").read_text())
    found[name] = [[word.confidence, *map(list, word.phones)] for word in aligned.words]
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder, root = tmp_path_factory.mktemp("released"), Path(__file__).parents[2]
    command = "git", "archive", "-o", folder / "source.tar", RELEASE, "aligncli"
    if subprocess.run(command, cwd=root, capture_output=True).returncode:
        pytest.skip("needs the repository's history")
    with tarfile.open(folder / "source.tar") as archive:
        archive.extractall(folder, filter="data")
    return folder


def test_format_1_models_give_what_they_gave_in_their_release(released, example):
    command, env = (sys.executable, "-c", IN_THE_RELEASE, example), os.environ | {"PYTHONPATH": ""}
    printed = subprocess.run(command, cwd=released, env=env, check=True, capture_output=True)
    for name, wanted in json.loads(printed.stdout).items():
        aligner = Aligner.load(released / name, device="cpu")
        words = aligner.align(example / "wind.flac", (example / "wind.txt").read_text()).words
        for word, (confidence, *phones) in zip(words, wanted, strict=True):
            assert word.confidence == pytest.approx(confidence, abs=1e-4)
            for phone, (label, *figures) in zip(word.phones, phones, strict=True):
                assert phone.label == label and phone[1:] == pytest.approx(figures, abs=1e-3)


def test_a_format_1_model_that_was_cut_short_is_refused(released, tmp_path):
    content = tail_zeroed(released / "aligncli/pretrained/english.safetensors")
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(SetupError, match="damaged"):
        load_model(tmp_path / "model")
