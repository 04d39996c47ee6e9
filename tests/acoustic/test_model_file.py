import json

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save

from aligncli import SetupError
from aligncli.acoustic.encoder import PRESETS
from aligncli.acoustic.model import Model, ModelConfig
from aligncli.acoustic.model_file import BUNDLED, load_model, model_bytes


def edited(change):
    with safe_open(BUNDLED, "pt") as file:
        ((key, text),) = file.metadata().items()
    header, weights = json.loads(text), load_file(BUNDLED)
    change(header, weights)
    return save(weights, {key: json.dumps(header)})


def test_a_model_comes_back_whole(tmp_path):
    entries = {"ñu": (("ɲ", "u"), ("n", "u"))}
    model = Model(ModelConfig(PRESETS["nemo"], ["n", "u", "ɲ"], "dictionary", "cosine", entries))
    (tmp_path / "model").write_bytes(model_bytes(model))
    loaded = load_model(tmp_path / "model")
    assert loaded.config.dictionary == entries and loaded.config.distance == "cosine"
    assert model_bytes(loaded) == model_bytes(model)


@pytest.mark.parametrize(
    "content, cause",
    [
        (lambda: b"", "not an aligncli model"),
        (lambda: BUNDLED.read_bytes()[:-100], "not an aligncli model"),
        (lambda: save({"weight": torch.ones(2)}), "not an aligncli model"),
        (lambda: b"\x80\x04cos\nsystem\n.", "not an aligncli model"),
        (lambda: edited(lambda header, _: header.update(format_version=2)), "format version 2"),
        (lambda: edited(lambda header, _: header["config"].pop("phones")), "damaged"),
        (
            lambda: edited(lambda h, _: h["config"]["encoder"].update(context_width=10**6)),
            "damaged",
        ),
        (lambda: edited(lambda _, weights: weights.pop("refiner.before")), "damaged"),
        (
            lambda: edited(lambda _, weights: weights["refiner.before"].fill_(torch.nan)),
            "not numbers",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "model").write_bytes(content())
    with pytest.raises(SetupError, match=cause):
        load_model(tmp_path / "model")


def test_loading_leaves_the_callers_random_numbers_alone():
    state = torch.get_rng_state()
    load_model(BUNDLED)
    assert torch.equal(torch.get_rng_state(), state)
