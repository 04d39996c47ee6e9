"""A model is one safetensors file, whose header holds its format version and its config."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypeVar

import torch

from aligncli.acoustic.confidence import FEATURES
from aligncli.acoustic.costs import SearchCosts
from aligncli.acoustic.encoder import DISTANCES, EncoderConfig
from aligncli.acoustic.features import FeatureConfig
from aligncli.acoustic.model import Model, ModelConfig
from aligncli.acoustic.refiner import RefinerConfig
from aligncli.errors import SetupError
from aligncli.weights import PRETRAINED, Header, Tensors, read_weights, weights_bytes

FORMAT_VERSION = 2
BUNDLED = PRETRAINED / "aligner.safetensors"
Config = TypeVar("Config")

# Format 1 left these settings to the code of its day.
_FORMAT_1: Header = {
    "features": {
        "sample_rate": 16000, "window": 256, "bands": 40, "lowest_hz": 80.0, "rumble_bands": 2,
        "floor": 3e-8, "max_boost_db": None,
    },
    "refiner": {"width": 40, "dilations": (1, 2, 1), "pair_width": 96, "max_shift": 6},
    "costs": {
        "pause": 3.0, "short_pause": 0.0, "long_pause": 0.0, "long_pause_after_phrase": 0.0,
        "long_pause_after_short_word": 0.0, "long_pause_gain": 0.0,
        "hurry": 4.0, "filler": 40.0, "outer_filler": 30.0, "tagged_filler": 10.0,
        "filler_frame": 2.5, "filler_pause": 0.3, "skip": 40.0, "skipped_word": 1.0,
        "speech_nll": 2.0, "duration": 0.0,
    },
    "confidence": (10, 16),
    "mixed_precision": False,
    "language": "en",
    "languages": (),
    "origin": "",
}  # fmt: skip


def model_bytes(model: Model) -> bytes:
    bases = [model.inventory.base_labels[base] for base in model.inventory.bases[1:]]
    header = {
        "format_version": FORMAT_VERSION,
        "config": asdict(model.config) | {"base_phones": bases},
    }
    return weights_bytes(header, model.state_dict())


def load_model(path: Path) -> Model:
    """On the CPU, and frozen. Raises `SetupError`."""
    header, weights = read_weights(path)
    try:
        if header["format_version"] == 1:
            return _from_format_1(header["config"], weights)
        if header["format_version"] == FORMAT_VERSION:
            return _build(header["config"], weights, weights["features.filterbank"])
    except (KeyError, TypeError, ValueError, RuntimeError, ArithmeticError, IndexError):
        raise SetupError(f"{path} is not an aligncli model, or is damaged") from None
    raise SetupError(
        f"{path} has format version {header['format_version']}, and this aligncli reads "
        f"up to version {FORMAT_VERSION}: upgrade aligncli"
    )


def _build(stated: Header, weights: Tensors, filterbank: torch.Tensor | None) -> Model:
    parts = {
        "encoder": _whole(EncoderConfig, stated["encoder"]),
        "features": _whole(FeatureConfig, stated["features"]),
        "refiner": _whole(RefinerConfig, stated["refiner"]),
        "costs": _whole(SearchCosts, stated["costs"]),
        "dictionary": {word: tuple(map(tuple, x)) for word, x in stated["dictionary"].items()},
    }
    config = _whole(ModelConfig, stated | parts)
    if config.distance not in DISTANCES or config.confidence[0] > FEATURES:
        raise ValueError("it asks for what this version does not compute")
    widest = max(
        config.encoder.context_width,
        config.refiner.width,
        config.refiner.pair_width,
        *config.confidence,
    )
    if widest**2 > sum(weight.numel() for weight in weights.values()):
        raise ValueError("the file is too small for a network of that shape")
    with torch.random.fork_rng([]):  # initialising layers must not move the caller's seed
        model = Model(config, filterbank)
    if filterbank is None:  # format 1, which had no duration model either
        own = model.durations.state_dict(prefix="durations.")
        weights = {"features.filterbank": model.features.filterbank, **own, **weights}
    model.load_state_dict(weights)
    return model.requires_grad_(False)


def _whole(kind: type[Config], stated: dict[str, Any]) -> Config:
    """Takes no default, since a later version may change one."""
    return kind(**{field.name: stated[field.name] for field in fields(kind)})  # type: ignore[arg-type]


def _from_format_1(stated: Header, weights: Tensors) -> Model:
    # It has no checksum, but a download that was cut short leaves the last layer as zeros.
    if not weights["refiner.trunk.2.conv.weight"][-1].any():
        raise ValueError("the end of the file is blank")
    bases = [phone.strip("0123456789ˈˌ˥˦˧˨˩ˀ") or phone for phone in stated["phones"]]
    renamed = {
        name.replace("judge.", "confidence.").replace(".sound_", ".base_"): weight
        for name, weight in weights.items()
    }
    return _build(_FORMAT_1 | stated | {"base_phones": bases}, renamed, None)
