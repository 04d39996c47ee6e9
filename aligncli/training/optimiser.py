"""Muon for the layers' matrices and Adam for the rest.

Muon takes an equal step in every direction of a matrix, and needs about half of Adam's updates.
torch's own works in bfloat16, which many CPUs can only emulate.
"""

import torch
from torch import nn

from aligncli.threads import ordered_map


class Optimiser:
    def __init__(self, model: nn.Module, threads: int) -> None:
        self.threads = threads
        self.parameters = dict(model.named_parameters())
        self.state = {
            f"{moment}.{name}": torch.zeros_like(parameter)
            for name, parameter in self.parameters.items()
            for moment in ("mean", "square")
        }

    def step(self, gradients: dict[str, torch.Tensor], rate: float) -> None:
        size = torch.stack([gradient.norm() for gradient in gradients.values()]).norm()
        if not size.isfinite():
            return

        @torch.no_grad()
        def update(name: str) -> None:
            parameter, gradient = self.parameters[name], gradients[name] / size.clamp(min=1)
            mean = self.state[f"mean.{name}"].lerp_(gradient, 0.1)
            if parameter.ndim == 2 and name.endswith("weight"):
                direction = orthogonal(gradient.lerp(mean, 0.9)) * 0.2 * max(parameter.shape) ** 0.5
                parameter.mul_(1 - 0.05 * rate)
            else:
                square = self.state[f"square.{name}"].lerp_(gradient.square(), 0.02)
                direction = mean / (square.sqrt() + 1e-8)
            parameter.sub_(direction, alpha=rate)

        list(ordered_map(update, gradients, self.threads))


def orthogonal(matrix: torch.Tensor, rounds: int = 4) -> torch.Tensor:
    """Bring all singular values near 1, by the quintic Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonal(matrix.T, rounds).T
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(rounds):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x
