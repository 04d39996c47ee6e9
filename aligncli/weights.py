"""Network weights as one safetensors file, with a JSON header and a checksum."""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from aligncli.errors import SetupError

PRETRAINED = Path(__file__).parent / "pretrained"
# The header is one metadata entry, because safetensors writes several in a random order.
_HEADER = "aligncli.aligner"

Header = dict[str, Any]
Tensors = Mapping[str, torch.Tensor]


def weights_bytes(header: Header, tensors: Tensors) -> bytes:
    """The content of a file that `read_weights` reads."""
    tensors = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    return save(tensors, {_HEADER: json.dumps(header | {"checksum": _checksum(header, tensors)})})


def read_weights(path: Path) -> tuple[Header, dict[str, torch.Tensor]]:
    """A file's header and tensors. Raises `SetupError` if it is missing or damaged.

    A header may also be spread over the metadata, as one JSON value for each entry.
    """
    if not path.is_file():
        raise SetupError(f"there is no model file at {path}")
    try:
        with safe_open(path, "pt") as file:
            entries = {name: json.loads(text) for name, text in (file.metadata() or {}).items()}
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        header = dict(entries.get(_HEADER, entries))
        if "checksum" in header and header.pop("checksum") != _checksum(header, tensors):
            raise SetupError(f"{path} is damaged: its checksum does not match its content")
    except SetupError:
        raise
    except (SafetensorError, TypeError, ValueError, OSError):
        raise SetupError(f"{path} is not an aligncli model, or is damaged") from None
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise SetupError(f"{path} is damaged: some of its weights are not numbers")
    return header, tensors


def _checksum(header: Header, tensors: Tensors) -> str:
    total = sha256(json.dumps(header, sort_keys=True).encode())
    for name in sorted(tensors):
        total.update(name.encode() + tensors[name].numpy().tobytes())
    return total.hexdigest()
