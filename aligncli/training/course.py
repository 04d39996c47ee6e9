"""Runs lessons on a model: seeded batches, gradients on every core, and checkpoints."""

from collections.abc import Callable, Sequence
from pathlib import Path
from time import monotonic
from typing import Generic, TypeVar

import numpy as np
import torch
from safetensors.torch import load_file, save

from aligncli.acoustic.encoder import DISTANCES, Distance
from aligncli.acoustic.mels import FRAME_RATE
from aligncli.acoustic.model import Model
from aligncli.files import write_atomically
from aligncli.threads import ordered_map
from aligncli.training.augment import Rng
from aligncli.training.optimiser import Optimiser

Item = TypeVar("Item")
Loss = Callable[[Model, Sequence[Item], Distance, Rng], torch.Tensor]
Report = Callable[[str, int, int], None]  # a stage's name, and how many of its steps are done

PARTS = 2  # of a batch, each on a thread of its own; fixed, so that cores do not change the result
PART_FRAMES = 25 * FRAME_RATE
RAMP_STEPS = 30  # in which a lesson's rate rises from nothing
CHECKPOINT_SECONDS = 20


class Pool(Generic[Item]):
    """Examples to draw at random."""

    def __init__(self, numbers: Sequence[int], load: Callable[[int], tuple[Item, int]]) -> None:
        self.numbers, self.load = numbers, load

    def draw(self, rng: Rng) -> list[Item]:
        items, frames = [], 0
        while frames < PART_FRAMES:
            item, length = self.load(self.numbers[int(rng.integers(len(self.numbers)))])
            items.append(item)
            frames += length + FRAME_RATE // 2  # with the gap that packing leaves
        return items


class Course:
    """Counts steps through its lessons. Run again, it skips those that its checkpoint holds."""

    def __init__(
        self, model: Model, steps: int, seed: int, threads: int, checkpoint: Path, report: Report
    ) -> None:
        self.model, self.steps, self.seed, self.threads = model, steps, seed, threads
        self.checkpoint, self.report = checkpoint, report
        self.optimiser = Optimiser(model, threads)
        self.done = self.reached = 0
        self.saved_at = monotonic()
        if checkpoint.exists():
            saved = load_file(checkpoint)
            self.done = int(saved.pop("done"))
            for name, tensor in self._state().items():
                tensor.copy_(saved[name])

    def teach(
        self, share: float, rates: tuple[float, float], pool: Pool[Item], loss: Loss[Item]
    ) -> None:
        """Spend a share of the steps on one loss, while the rate goes from one to the other."""
        first = self.reached
        self.reached += max(1, round(share * self.steps))
        for parameter in self.optimiser.parameters.values():
            parameter.requires_grad_(True)
        for step in range(max(first, self.done), self.reached):
            ramp = min(1, (step - first + 1) / min(RAMP_STEPS, (self.reached - first) / 4))
            rate = ramp * np.interp(step, (first, self.reached), rates)
            self._step(step, float(rate), pool, loss)
            self.done = step + 1
            self.report("Training", min(self.done, self.steps), self.steps)
            if self.done == self.reached or monotonic() - self.saved_at > CHECKPOINT_SECONDS:
                self._save()
        self.model.requires_grad_(False)

    @property
    def is_ahead(self) -> bool:
        """Whether the checkpoint is from a later lesson, so that what comes before it is done."""
        return self.done > self.reached

    def _step(self, step: int, rate: float, pool: Pool[Item], loss: Loss[Item]) -> None:
        # Both distances learn from the same queries and keys; the model's own has most turns.
        own = self.model.config.distance
        distance = own if step % 3 else DISTANCES[1 - DISTANCES.index(own)]
        names, parameters = zip(*self.optimiser.parameters.items(), strict=True)

        def learn(part: int) -> Sequence[torch.Tensor | None]:
            rng = np.random.default_rng([self.seed, step, part])
            value = loss(self.model, pool.draw(rng), distance, rng) / PARTS
            return torch.autograd.grad(value, parameters, allow_unused=True)

        parts = ordered_map(learn, range(PARTS), self.threads)
        used = zip(names, zip(*parts, strict=True), strict=True)
        self.optimiser.step({name: sum(g[1:], g[0]) for name, g in used if g[0] is not None}, rate)

    def _state(self) -> dict[str, torch.Tensor]:
        return self.model.state_dict() | self.optimiser.state

    def _save(self) -> None:
        state = {name: tensor.cpu() for name, tensor in self._state().items()}
        write_atomically(self.checkpoint, save(state | {"done": torch.tensor(self.done)}))
        self.saved_at = monotonic()
