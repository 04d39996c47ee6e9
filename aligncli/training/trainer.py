"""The training loop: seeded batches, gradients on several cores, and checkpoints."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import monotonic

import numpy as np
import torch
from safetensors.torch import load_file, save

from aligncli.acoustic.encoder import DISTANCES, Distance
from aligncli.acoustic.features import FRAME_RATE
from aligncli.acoustic.model import Model
from aligncli.files import write_atomically
from aligncli.training.optimiser import Optimiser
from aligncli.training.sampling import Item, Rng, Sampler
from aligncli.training.training_set import TrainingSet

Loss = Callable[[Model, Sequence[Item], Distance, Rng], torch.Tensor]

PARTS = 2  # of a batch, each on a thread of its own; fixed, so that cores do not change the result
PART_FRAMES = 28 * FRAME_RATE  # few enough for a core's cache
WARMUP_STEPS = 30  # in which a stage's learning rate rises from nothing
CHECKPOINT_SECONDS = 20


class Trainer:
    """Counts steps through its stages. Run again, it skips those that its checkpoint holds."""

    def __init__(self, model: Model, steps: float, data: TrainingSet) -> None:
        self.model, self.settings = model, data.settings
        self.steps = max(1, round(steps * data.settings.effort))
        self.checkpoint = data.folder / "checkpoint.safetensors"
        # Kept for the whole run, because each new thread would prepare its convolutions again.
        self.pool = ThreadPoolExecutor(data.settings.threads)
        self.optimiser = Optimiser(model, self.pool)
        self.done = self.reached = 0
        self.saved_at = monotonic()
        if self.checkpoint.exists():
            saved = load_file(self.checkpoint)
            self.done = int(saved["done"])
            model.load_state_dict({name: saved[name] for name in model.state_dict()})
            self.optimiser.load(saved)

    def run_stage(
        self,
        share: float,
        rates: tuple[float, float],
        sampler: Sampler[Item],
        loss: Loss[Item],
        only: str = "",
    ) -> None:
        """Spend a share of the steps on one loss, at a learning rate that moves linearly.

        It trains the parameters that have `only` in their names.
        """
        first = self.reached
        self.reached += max(1, round(share * self.steps))
        trained = {name: p for name, p in self.model.named_parameters() if only in name}
        for parameter in trained.values():
            parameter.requires_grad_(True)
        for step in range(max(first, self.done), self.reached):
            warmup = min(1, (step - first + 1) / min(WARMUP_STEPS, (self.reached - first) / 4))
            rate = warmup * np.interp(step, (first, self.reached), rates)
            self.optimiser.step(self._gradients(step, trained, sampler, loss), float(rate))
            self.done = step + 1
            self.settings.report("Training", min(self.done, self.steps), self.steps)
            if self.done == self.reached or monotonic() - self.saved_at > CHECKPOINT_SECONDS:
                self._save()
        self.model.requires_grad_(False)

    @property
    def is_ahead(self) -> bool:
        """Whether the checkpoint is from a later stage, so that what comes before it is done."""
        return self.done > self.reached

    def _gradients(
        self,
        step: int,
        trained: dict[str, torch.nn.Parameter],
        sampler: Sampler[Item],
        loss: Loss[Item],
    ) -> dict[str, torch.Tensor]:
        # Both distances learn from the same queries and keys; the model's own has most turns.
        own = self.model.config.distance
        distance = own if step % 3 else DISTANCES[1 - DISTANCES.index(own)]

        def learn(part: int) -> Sequence[torch.Tensor | None]:
            rng = np.random.default_rng([self.settings.seed, step, part])
            value = loss(self.model, sampler.draw(PART_FRAMES, rng), distance, rng) / PARTS
            return torch.autograd.grad(value, list(trained.values()), allow_unused=True)

        parts = self.pool.map(learn, range(PARTS))
        each = zip(trained, zip(*parts, strict=True), strict=True)
        return {name: sum(g[1:], g[0]) for name, g in each if g[0] is not None}

    def _save(self) -> None:
        state = self.model.state_dict() | self.optimiser.state() | {"done": torch.tensor(self.done)}
        write_atomically(self.checkpoint, save({name: x.cpu() for name, x in state.items()}))
        self.saved_at = monotonic()
