"""The base of the two bundled networks, which are rebuilt from the config in their files."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, Self

from torch import nn

from aligncli.errors import SetupError
from aligncli.files import write_atomically
from aligncli.weights import read_weights, weights_bytes

FORMAT_VERSION = 1  # it implies the default MelTransform


class Network(nn.Module):
    config_type: ClassVar[type]  # the dataclass that the constructor takes
    config: Any

    @classmethod
    def load(cls, path: Path) -> Self:
        header, tensors = read_weights(path)
        if header.get("format_version") != FORMAT_VERSION:
            raise SetupError(f"{path} is not in version {FORMAT_VERSION} of the vocoder's format")
        network = cls(cls.config_type(**header["config"]))
        network.load_state_dict(tensors)
        return network.eval().requires_grad_(False)

    def save(self, path: Path) -> None:
        header = {"format_version": FORMAT_VERSION, "config": asdict(self.config)}
        tensors = {name: tensor.half() for name, tensor in self.state_dict().items()}
        write_atomically(path, weights_bytes(header, tensors))
