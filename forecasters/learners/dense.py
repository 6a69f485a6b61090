"""A dense net trained by momentum descent, stopped after six failed validation checks."""

from collections import OrderedDict
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.sgd import sgd

from walkcast.forecasters.history import Array
from walkcast.forecasters.learners.training import Net
from walkcast.forecasters.optimizers.space import Integer, Point, Real

LAGS = 3


class Dense(Net):
    space = {
        "units": Integer(8, 64, log=True),
        "layers": Integer(2, 3),
        "rate": Real(1e-2, 2e-1, log=True),
        "momentum": Real(0.5, 0.95),
    }
    defaults = {"units": 32, "layers": 2, "rate": 0.05, "momentum": 0.9}
    patience = 6

    def arrange(self, inputs: list[Array]) -> Array:
        return np.hstack([values[:, -LAGS:] for values in inputs], dtype=np.float32)

    def build(self, shape: tuple[int, ...], settings: Point) -> nn.Module:
        units = settings["units"]
        widths = [shape[-1], *[units] * (settings["layers"] - 1)]
        hidden = [part for width in widths for part in (nn.Linear(width, units), nn.ReLU())]
        return nn.Sequential(OrderedDict(hidden=nn.Sequential(*hidden), head=nn.Linear(units, 1)))

    def descent(self, weights: list[Tensor], settings: Point) -> Callable[[list[Tensor]], None]:
        """The paper's rule: velocity = m × velocity + (1 − m) × gradient."""
        velocities: list[Tensor | None] = [torch.zeros_like(weight) for weight in weights]
        momentum = settings["momentum"]

        def step(gradients: list[Tensor]) -> None:
            sgd(
                weights, gradients, velocities,
                fused=True, nesterov=False, maximize=False, weight_decay=0.0,
                lr=settings["rate"], momentum=momentum, dampening=momentum,
            )  # fmt: skip

        return step
