"""The training loop: seeded batches, gradients on several cores, and checkpoints."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from time import monotonic

import numpy as np
import torch
from safetensors.torch import load_file, save

from aligncli.acoustic.encoder import DISTANCES, Distance
from aligncli.acoustic.features import FRAME_RATE
from aligncli.acoustic.model import Model
from aligncli.files import write_atomically
from aligncli.training.optimiser import Optimiser
from aligncli.training.parallel import submitted
from aligncli.training.sampling import Item, Rng, Sampler
from aligncli.training.training_set import TrainingSet

Loss = Callable[[Model, Sequence[Item], Distance, Rng], torch.Tensor]

# A batch is in parts, each on a thread of its own. Their number depends on the corpus and never on
# the cores, which so cannot change the result. A long run loses nothing by fewer, larger steps.
MIN_PARTS, MAX_PARTS, FEWEST_LARGE_STEPS = 2, 16, 1500
PART_FRAMES = 28 * FRAME_RATE  # few enough for a core's cache
WARMUP_STEPS = 30  # in which a stage's learning rate rises from nothing
CHECKPOINT_SECONDS = 20


class Trainer:
    """Counts steps through its stages. Run again, it skips those that its checkpoint holds.

    The model is on the device only during a stage, so other work can be forked.
    """

    def __init__(self, model: Model, steps: float, data: TrainingSet) -> None:
        """`steps` are counted in the smallest batches, at an effort of 1."""
        self.model, self.settings = model, data.settings
        self.device = data.device
        size = int(np.clip(steps // FEWEST_LARGE_STEPS, 1, MAX_PARTS // MIN_PARTS))
        self.steps = max(1, round(steps * data.settings.effort / size))
        self.batches = size * self.steps  # of the smallest size
        if self.device.type == "cpu":
            self.parts, self.frames = MIN_PARTS * size, PART_FRAMES
            self.loaders = data.settings.threads // 2
        else:  # its time goes in starting kernels, however large they are
            self.parts, self.frames = MIN_PARTS, PART_FRAMES * size
            self.loaders = data.settings.threads - 1
        self.checkpoint = data.folder / "checkpoint.safetensors"
        # Kept for the whole run, because each new thread would prepare its convolutions again.
        self.pool = ThreadPoolExecutor(data.settings.threads if self.device.type == "cpu" else 1)
        self.optimiser = Optimiser(model.to(self.device), self.pool)
        self.done = self.reached = 0
        self.saved_at = monotonic()
        if self.checkpoint.exists():
            saved = load_file(self.checkpoint)
            self.done = int(saved["done"])
            model.load_state_dict({name: saved[name] for name in model.state_dict()})
            self.optimiser.load(saved)
        model.cpu()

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
        steps = range(max(first, self.done), self.reached)

        def draw(number: int) -> tuple[list[Item], Rng]:
            rng = np.random.default_rng([self.settings.seed, *divmod(number, self.parts)])
            return sampler.draw(self.frames, rng), rng

        numbers = range(steps.start * self.parts, steps.stop * self.parts)
        with submitted(draw, numbers, self.loaders) as parts:
            self.model.to(self.device)
            trained = {name: p for name, p in self.model.named_parameters() if only in name}
            for parameter in trained.values():
                parameter.requires_grad_(True)
            for step in steps:
                warmup = min(1, (step - first + 1) / min(WARMUP_STEPS, (self.reached - first) / 4))
                rate = warmup * np.interp(step, (first, self.reached), rates)
                gradients = self._gradients(step, trained, islice(parts, self.parts), loss)
                self.optimiser.step(gradients, float(rate))
                self.done = step + 1
                self.settings.report("Training", min(self.done, self.steps), self.steps)
                if self.done == self.reached or monotonic() - self.saved_at > CHECKPOINT_SECONDS:
                    self._save()
        self.model.requires_grad_(False).cpu()

    @property
    def is_ahead(self) -> bool:
        """Whether the checkpoint is from a later stage, so that what comes before it is done."""
        return self.done > self.reached

    def _gradients(
        self,
        step: int,
        trained: dict[str, torch.nn.Parameter],
        parts: Iterable[Callable[[], tuple[list[Item], Rng]]],
        loss: Loss[Item],
    ) -> dict[str, torch.Tensor]:
        # Both distances learn from the same queries and keys; the model's own has most turns.
        own = self.model.config.distance
        distance = own if step % 3 else DISTANCES[1 - DISTANCES.index(own)]

        def learn(part: Callable[[], tuple[list[Item], Rng]]) -> Sequence[torch.Tensor | None]:
            batch, rng = part()
            value = loss(self.model, batch, distance, rng) / self.parts
            return torch.autograd.grad(value, list(trained.values()), allow_unused=True)

        each = zip(trained, zip(*self.pool.map(learn, parts), strict=True), strict=True)
        return {name: sum(g[1:], g[0]) for name, g in each if g[0] is not None}

    def _save(self) -> None:
        state = self.model.state_dict() | self.optimiser.state() | {"done": torch.tensor(self.done)}
        write_atomically(self.checkpoint, save({name: x.cpu() for name, x in state.items()}))
        self.saved_at = monotonic()
