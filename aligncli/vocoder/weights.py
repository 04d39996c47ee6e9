"""The bundled networks' files: float16 safetensors, with the config in the header."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from aligncli.errors import SetupError

FORMAT = "1"
PRETRAINED = Path(__file__).parents[1] / "pretrained"
Network = TypeVar("Network", bound=nn.Module)


def save(network: nn.Module, config: Any, path: Path) -> None:
    tensors = {name: tensor.half() for name, tensor in network.state_dict().items()}
    save_file(tensors, path, {"format_version": FORMAT, "config": json.dumps(asdict(config))})


def load(path: Path, build: Callable[[dict[str, Any]], Network]) -> Network:
    with safe_open(path, "pt") as file:
        header = file.metadata() or {}
    if header.get("format_version") != FORMAT:
        raise SetupError(f"{path} is not in version {FORMAT} of the vocoder's format")
    network = build(json.loads(header["config"]))
    network.load_state_dict(load_file(path))
    return network.eval().requires_grad_(False)
