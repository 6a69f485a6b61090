"""Training a torch net with early stopping, on what the linear highway leaves unexplained."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.optim.adam import adam

from walkcast.data.errors import InputError
from walkcast.forecasters.history import Array
from walkcast.forecasters.learners.base import VALIDATION, Fitted, Learner
from walkcast.forecasters.learners.linear import FittedLinear, highway
from walkcast.forecasters.optimizers.space import Point
from walkcast.forecasters.rows import Rows

BATCHES = 6
"""Steps per epoch. Pooled rows make the batches larger, up to `LARGEST_BATCH`."""

LARGEST_BATCH = 512
MOST_WATCHED = 4096


@dataclass(frozen=True, eq=False)
class Scaler:
    """Each input's mean and spread over the training rows."""

    mean: Array
    spread: Array

    @classmethod
    def of(cls, rows: Rows) -> "Scaler":
        latest = rows.table(1)
        spread = latest.std(axis=0)
        return cls(latest.mean(axis=0), np.where(spread > 1e-6, spread, 1))

    def __call__(self, rows: Rows) -> list[Array]:
        scaling = zip(rows.inputs.values(), self.mean, self.spread, strict=True)
        return [np.clip((values - mean) / spread, -5, 5) for values, mean, spread in scaling]


@dataclass(frozen=True)
class Net(Learner):
    device: str = "cpu"

    epochs: ClassVar[int] = 60
    patience: ClassVar[int] = 3

    @abstractmethod
    def arrange(self, inputs: list[Array]) -> Array:
        """The scaled inputs as the one array that the net reads."""

    @abstractmethod
    def build(self, shape: tuple[int, ...], settings: Point) -> nn.Module:
        """A net from rows of that shape to one column, with its last layer named `head`."""

    def descent(self, weights: list[Tensor], settings: Point) -> Callable[[list[Tensor]], None]:
        """One step down the gradients. Torch's optimizer classes take a second to start."""
        first, second = ([torch.zeros_like(weight) for weight in weights] for _ in range(2))
        steps = [weight.new_zeros(()) for weight in weights]

        def step(gradients: list[Tensor]) -> None:
            adam(
                weights, gradients, first, second, [], steps,
                fused=True, amsgrad=False, maximize=False, beta1=0.9, beta2=0.999, eps=1e-8,
                lr=settings["rate"], weight_decay=settings.get("decay", 0.0),
            )  # fmt: skip

        return step

    def fit(self, rows: Rows, settings: Point, rng: Generator) -> "FittedNet":
        _check_device(self.device)
        linear, rest = highway(rows)
        scaler, training, validation = rest.once(("tensors", self), lambda: self._tensors(rest))
        shape = tuple(training[0].shape[1:])

        with _one_thread(), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(rng.integers(2**63)))
            net = self.build(shape, settings)
            # The first forecast is then the highway's, and training only has to improve on it.
            for weight in net.get_submodule("head").parameters():
                nn.init.zeros_(weight)
            epochs = self._train(net.to(self.device), training, validation, settings, rows.horizon)

        return FittedNet(self, linear, scaler, net.cpu().double().eval(), epochs)

    def _tensors(self, rows: Rows) -> tuple[Scaler, tuple[Tensor, Tensor], tuple[Tensor, Tensor]]:
        training, validation = rows.split(VALIDATION)
        scaler = Scaler.of(training)

        def tensors(part: Rows) -> tuple[Tensor, Tensor]:
            inputs = torch.from_numpy(self.arrange(scaler(part)))
            return inputs.to(self.device), torch.from_numpy(part.target).float().to(self.device)

        stride = -(-len(validation) // MOST_WATCHED)
        return scaler, tensors(training), tensors(validation[::stride])

    def _train(
        self,
        net: nn.Module,
        training: tuple[Tensor, Tensor],
        validation: tuple[Tensor, Tensor],
        settings: Point,
        overlap: int,
    ) -> int:
        """Train until validation stops improving, keep the best epoch, and return its number.

        The best has the lowest validation error plus one standard error of its gain over the
        highway, since among noisy epochs the lowest error alone is mostly the luckiest.
        """
        inputs, target = training
        weights: list[Tensor] = list(net.parameters())
        step = self.descent(weights, settings)
        size = min(-(-len(target) // BATCHES), LARGEST_BATCH)
        lowest, improved = math.inf, 0
        surest, best_epoch, best = math.inf, 0, None

        for epoch in range(1, self.epochs + 1):
            for batch in torch.randperm(len(target)).split(size)[: 2 * BATCHES]:
                loss = nn.functional.mse_loss(net(inputs[batch])[:, 0], target[batch])
                gradients = list(torch.autograd.grad(loss, weights))
                with torch.no_grad():
                    step(gradients)

            with torch.no_grad():
                forecast = net(validation[0])[:, 0]
                losses = forecast * (forecast - 2 * validation[1])
                error = float(losses.mean())
                bound = error + float(losses.std()) * math.sqrt(overlap / len(losses))
                if bound < surest:
                    surest, best_epoch, best = bound, epoch, [weight.clone() for weight in weights]
            if error < lowest:
                lowest, improved = error, epoch
            if epoch - improved >= self.patience:
                break

        if best is None:
            raise FloatingPointError("the net's validation error is not finite")
        for weight, kept in zip(weights, best, strict=True):
            weight.data = kept
        return best_epoch


@dataclass(frozen=True, eq=False)
class FittedNet(Fitted):
    """It predicts in double precision, so a row's forecast is the same in a batch of any size."""

    learner: Net
    linear: FittedLinear
    scaler: Scaler
    net: nn.Module
    epochs: int

    def predict(self, rows: Rows) -> Array:
        inputs = torch.from_numpy(self.learner.arrange(self.scaler(rows)))
        with _one_thread(), torch.no_grad():
            rest = torch.cat([self.net(part.double()) for part in inputs.split(LARGEST_BATCH)])
        return self.linear.predict(rows) + rest[:, 0].numpy()

    @property
    def size(self) -> int:
        return sum(weight.numel() for weight in self.net.parameters())

    @property
    def details(self) -> dict[str, Any]:
        return self.linear.details | {"epochs": self.epochs}


def _check_device(name: str) -> None:
    """Asked where the net is trained, since a cluster's workers may have what the caller lacks."""
    if not torch.get_device_module(name).is_available():
        raise InputError(f"torch finds no {name} device here. Drop --device.")


@contextmanager
def _one_thread() -> Iterator[None]:
    """Sums split over threads round differently, and training would amplify that."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
