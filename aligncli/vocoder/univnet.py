"""A published UnivNet, read from a folder or a hub repository in the Hugging Face layout."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from aligncli.errors import SetupError
from aligncli.vocoder.generator import Generator, GeneratorConfig
from aligncli.vocoder.mel import MelTransform
from aligncli.vocoder.streams import CHUNK, overlapped, white_noise

FILES = ("config.json", "preprocessor_config.json", "model.safetensors")
_BAD_CHECKPOINT = (
    ValueError,
    TypeError,
    LookupError,
    ArithmeticError,
    RuntimeError,
    SafetensorError,
)

# Their names for our settings and layers. A setting that a file omits has its published value.
_GENERATOR = {
    "num_mel_bins": "mels",
    "model_in_channels": "noise_channels",
    "model_hidden_channels": "channels",
    "resblock_stride_sizes": "strides",
    "resblock_kernel_sizes": "kernel_sizes",
    "resblock_dilation_sizes": "dilations",
    "kernel_predictor_hidden_channels": "predictor_channels",
    "kernel_predictor_num_blocks": "predictor_blocks",
    "kernel_predictor_conv_size": "predictor_kernel_size",
    "leaky_relu_slope": "slope",
}
_TRANSFORM = {
    "sampling_rate": "rate",
    "hop_length": "hop",
    "win_length": "window_length",
    "filter_length": "fft_length",
    "num_mel_bins": "bands",
    "fmin": "low",
    "fmax": "high",
    "mel_floor": "power_floor",
    "compression_clip_val": "floor",
}
_PUBLISHED_TRANSFORM = MelTransform(24000, 256, 1024, 1024, bands=100, power_floor=1e-9)
_FIXED = {
    "win_function": "hann_window",
    "center": False,
    "do_normalize": False,
    "compression_factor": 1,
}
_LAYERS = {
    r"conv_pre|input_conv": "first",
    r"conv_post": "last",
    r"convt_pre": "upsample",
    r"kernel_conv": "kernels",
    r"bias_conv": "biases",
    r"kernel_predictor": "predictor",
    r"resblocks\.(\d+)\.conv\b": r"layers.\1",
    r"resblocks": "blocks",
    r"conv1": "0",
    r"conv2": "2",
}
_WEIGHT_NORM = (  # as torch names its two parts now, and as it did before 2.1
    ("parametrizations.weight.original0", "parametrizations.weight.original1"),
    ("weight_g", "weight_v"),
)


class UnivNet:
    def __init__(self, generator: Generator, transform: MelTransform) -> None:
        self.generator, self.transform = generator, transform

    @classmethod
    def load(cls, name: str) -> "UnivNet":
        """Only JSON and safetensors are read, so a checkpoint cannot run code."""
        folder = Path(name) if Path(name).is_dir() else _download(name)
        if missing := [file for file in FILES if not (folder / file).is_file()]:
            raise SetupError(
                f"the vocoder {name} has no {' and no '.join(missing)}; in transformers, "
                "save_pretrained of the model and of its feature extractor writes what is needed"
            )
        try:
            model, features = (json.loads((folder / file).read_bytes()) for file in FILES[:2])
            config, transform = _settings(model, features)
            tensors = _without_weight_norm(load_file(folder / FILES[2]))
            generator = Generator(config)
            generator.load_state_dict({_our_name(key): tensors[key] for key in tensors})
            transform(torch.zeros(1, transform.hop))  # so that bad settings fail at once
        except _BAD_CHECKPOINT as error:
            cause = " ".join(str(error).split())[:200]
            raise SetupError(f"cannot use {name} as a UnivNet: {cause}") from None
        return cls(generator.eval().requires_grad_(False), transform)

    def synthesise(
        self, mels: Iterable[Tensor], chunk: int = CHUNK // 4, threads: int = 1
    ) -> Iterator[Tensor]:
        config = self.generator.config
        return overlapped(
            lambda mel, noise: self.generator(mel[None], noise[None])[0],
            mels,
            white_noise(config.noise_channels),
            context=config.context,
            chunk=chunk,
            threads=threads,
        )


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=list(FILES)))
    except (OSError, ValueError) as error:
        raise SetupError(
            f"the vocoder {name} is not bundled, griffin-lim or a folder, "
            f"and the hub did not give it: {str(error).strip().splitlines()[0]}"
        ) from None


def _settings(model: Any, features: Any) -> tuple[GeneratorConfig, MelTransform]:
    model, features = dict(model), dict(features)
    if model.get("model_type") != "univnet":
        raise ValueError(f"its model_type is {model.get('model_type')}")
    for key, value in _FIXED.items():
        if features.get(key, value) != value:
            raise ValueError(f"its {key} is {features[key]}, and only {value} is supported")
    config = GeneratorConfig(**{_GENERATOR[key]: model[key] for key in model.keys() & _GENERATOR})
    given = {_TRANSFORM[key]: features[key] for key in features.keys() & _TRANSFORM}
    transform = replace(_PUBLISHED_TRANSFORM, **given)
    if transform.fft_length is None:
        transform = replace(transform, fft_length=1 << (transform.window_length - 1).bit_length())
    if (config.hop, config.mels) != (transform.hop, transform.bands):
        raise ValueError("its two config files disagree on the hop or the number of mels")
    return config, transform


def _without_weight_norm(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """A checkpoint saved during training has a length and a direction in place of each weight."""
    for length, direction in _WEIGHT_NORM:
        for layer in [key.removesuffix(length) for key in tensors if key.endswith(length)]:
            norm, weight = (tensors.pop(layer + part).float() for part in (length, direction))
            tensors[layer + "weight"] = norm * F.normalize(weight.flatten(1)).view_as(weight)
    return tensors


def _our_name(key: str) -> str:
    for theirs, ours in _LAYERS.items():
        key = re.sub(theirs, ours, key)
    return key
