"""A model is one safetensors file, whose metadata holds its format version and config."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from aligncli.acoustic.encoder import DISTANCES, EncoderConfig
from aligncli.acoustic.model import Model, ModelConfig
from aligncli.errors import SetupError

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parents[1] / "pretrained" / "english.safetensors"
_KEY = "aligncli.aligner"  # the only key, as safetensors writes several in a random order


def model_bytes(model: Model) -> bytes:
    header = json.dumps({"format_version": FORMAT_VERSION, "config": asdict(model.config)})
    return save(
        {name: t.cpu().contiguous() for name, t in model.state_dict().items()}, {_KEY: header}
    )


def load_model(path: Path) -> Model:
    if not path.is_file():
        raise SetupError(f"there is no model file at {path}")
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["format_version"] != FORMAT_VERSION:
            raise SetupError(
                f"{path} has format version {header['format_version']}, and this aligncli reads "
                f"version {FORMAT_VERSION}: upgrade aligncli"
            )
        config = _config(header["config"])
        if config.encoder.context_width * config.encoder.embedding > path.stat().st_size:
            raise ValueError("the file is too small for a network of that shape")
        with torch.random.fork_rng([]):  # initialising layers must not move the caller's seed
            model = Model(config)
        model.load_state_dict(weights)
    except SetupError:
        raise
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError, OSError):
        raise SetupError(f"{path} is not an aligncli model, or is damaged") from None
    if not all(weight.isfinite().all() for weight in weights.values()):
        raise SetupError(f"{path} is damaged: some of its weights are not numbers")
    return model.requires_grad_(False)


def _config(fields: dict) -> ModelConfig:
    config = ModelConfig(**fields)
    DISTANCES.index(config.distance)
    entries = {word: tuple(map(tuple, known)) for word, known in config.dictionary.items()}
    return replace(config, encoder=EncoderConfig(**fields["encoder"]), dictionary=entries)
