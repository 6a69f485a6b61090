"""The LSTM (Hochreiter and Schmidhuber, 1997) and the bidirectional GRU (Cho et al., 2014)."""

import numpy as np
import torch
from torch import Tensor, nn

from walkcast.forecasters.history import Array
from walkcast.forecasters.learners.training import Net
from walkcast.forecasters.optimizers.space import Integer, Point, Real

STEPS = 8


class Reader(nn.Module):
    """Reads the last `steps` bars, and forecasts from where each direction ends."""

    def __init__(self, cells: nn.RNNBase, steps: int) -> None:
        super().__init__()
        self.cells, self.steps = cells, steps
        self.head = nn.Linear(cells.hidden_size * (1 + cells.bidirectional), 1)

    def forward(self, inputs: Tensor) -> Tensor:
        states, _ = self.cells(inputs[:, -self.steps :])
        units = self.cells.hidden_size
        return self.head(torch.cat([states[:, -1, :units], states[:, 0, units:]], dim=1))


class Recurrent(Net):
    def arrange(self, inputs: list[Array]) -> Array:
        """Shape (rows, STEPS, inputs). An input without lags stands at every step."""
        sequences = np.empty((len(inputs[0]), STEPS, len(inputs)), np.float32)
        for number, values in enumerate(inputs):
            sequences[:, :, number] = values[:, -STEPS:]
        return sequences


class Lstm(Recurrent):
    space = {
        "units": Integer(4, 48, log=True),
        "steps": Integer(2, STEPS),
        "rate": Real(1e-3, 2e-2, log=True),
        "decay": Real(1e-5, 1e-2, log=True),
    }
    defaults = {"units": 16, "steps": 5, "rate": 4e-3, "decay": 1e-4}

    def build(self, shape: tuple[int, ...], settings: Point) -> nn.Module:
        return Reader(nn.LSTM(shape[-1], settings["units"], batch_first=True), settings["steps"])


class BiGru(Recurrent):
    space = {
        "units": Integer(4, 32, log=True),
        "layers": Integer(1, 2),
        "rate": Real(1e-3, 2e-2, log=True),
    }
    defaults = {"units": 8, "layers": 1, "rate": 3e-3}

    def build(self, shape: tuple[int, ...], settings: Point) -> nn.Module:
        cells = nn.GRU(
            shape[-1], settings["units"], settings["layers"], batch_first=True, bidirectional=True
        )
        return Reader(cells, steps=4)
