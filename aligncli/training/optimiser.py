"""Muon for the layers' matrices and Adam for the rest.

Muon takes an equal step in every direction of a matrix, and needs about half of Adam's updates.
torch's own Muon always works in bfloat16, which many CPUs can only emulate.
"""

from concurrent.futures import Executor

import torch
from torch import nn

from aligncli.acoustic.precision import mixed_precision

MOMENTUM, WEIGHT_DECAY = 0.9, 0.05


class Optimiser:
    def __init__(
        self, model: nn.Module, pool: Executor, momentum: float = MOMENTUM, rounds: int = 4
    ) -> None:
        """`momentum` and `rounds`, of orthogonalising, are Muon's."""
        self.momentum, self.rounds = momentum, rounds
        self.pool, self.parameters = pool, dict(model.named_parameters())
        self.momenta = {
            name: torch.zeros_like(parameter)
            for name, parameter in self.parameters.items()
            if parameter.ndim >= 2 and name.endswith("weight")
        }
        self.others = {n: p for n, p in self.parameters.items() if n not in self.momenta}
        # The second moment has a short memory, as a stage may have only a few dozen steps.
        self.adam = torch.optim.Adam(self.others.values(), betas=(MOMENTUM, 0.98), fused=True)

    def step(self, gradients: dict[str, torch.Tensor], rate: float) -> None:
        """Clips the gradients to a norm of 1, and skips them if they are not finite."""
        norm = torch.stack([gradient.norm() for gradient in gradients.values()]).norm()
        if not norm.isfinite():
            return
        clipped = {name: gradient / norm.clamp(min=1) for name, gradient in gradients.items()}

        @torch.no_grad()
        def muon(name: str) -> None:
            parameter, gradient = self.parameters[name], clipped[name]
            momentum = self.momenta[name].lerp_(gradient, 1 - self.momentum)
            matrix = gradient.lerp(momentum, self.momentum).flatten(1)
            # Scaled to the size of a typical Adam update, so that one rate serves both.
            update = orthogonal(matrix, self.rounds) * 0.2 * max(matrix.shape) ** 0.5
            parameter.mul_(1 - WEIGHT_DECAY * rate).sub_(update.view_as(parameter), alpha=rate)

        list(self.pool.map(muon, [name for name in clipped if name in self.momenta]))
        for name, parameter in self.others.items():
            parameter.grad = clipped[name].contiguous() if name in clipped else None
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        self.adam.zero_grad()

    def state(self) -> dict[str, torch.Tensor]:
        """What a checkpoint must hold."""
        adam = self.adam.state_dict()["state"]
        flat = {f"adam/{at}/{key}": x for at, own in adam.items() for key, x in own.items()}
        return flat | {f"muon/{name}": momentum for name, momentum in self.momenta.items()}

    def load(self, saved: dict[str, torch.Tensor]) -> None:
        adam = self.adam.state_dict()
        for name, tensor in saved.items():
            match name.split("/"):
                case "adam", at, key:
                    adam["state"].setdefault(int(at), {})[key] = tensor.clone()
                case "muon", parameter:
                    self.momenta[parameter].copy_(tensor)
        self.adam.load_state_dict(adam)


def orthogonal(matrix: torch.Tensor, rounds: int = 4) -> torch.Tensor:
    """Bring all singular values near 1, by the quintic Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonal(matrix.T, rounds).T
    x = matrix / (matrix.norm() + 1e-12)
    with mixed_precision(matrix.device):
        for _ in range(rounds):
            gram = x @ x.T
            polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
            x = torch.addmm(x, polynomial, x, beta=3.4445)
    return x.float()
