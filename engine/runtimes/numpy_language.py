"""A language model on plain NumPy, straight from its weights. It is slow, but starts at once."""

import numpy as np

from ...plugins import Ids, Logits
from ..cells import CELLS
from ..cells._cell import LayerWeights, RecurrentCell, Signals, of_layer
from ..models.file import Weights
from ..models.record import Record
from .protocol import Backend, Runtime, State

STATE_SIGNALS = ("hidden", "cell")


class NumpyRuntime(Runtime):
    def __init__(self, record: Record, weights: Weights) -> None:
        super().__init__(record.architecture, Backend("numpy", "cpu", "CPU"))
        self._weights = weights

    def run(self, tokens: Ids, state: State) -> tuple[Logits, State]:
        shape, weights = self.architecture, self._weights
        names, values, layers = STATE_SIGNALS[: len(state)], embed(weights, tokens), []
        for layer in range(shape.layers):
            start = {name: part[layer] for name, part in zip(names, state, strict=True)}
            own = of_layer(weights, layer)
            layers.append(run_layer(CELLS[shape.cell], own, values, shape.nonlinearity, start))
            values = layers[-1]["hidden"]
        if shape.tied:
            values = values @ weights["projection.weight"].T
        head = weights["embedding.weight" if shape.tied else "head.weight"]
        logits = values.reshape(tokens.size, -1) @ head.T + weights["head.bias"]
        final = tuple(np.stack([signals[name][-1] for signals in layers]) for name in names)
        return logits.reshape(*tokens.shape, -1), final


def embed(weights: Weights, tokens: Ids) -> np.ndarray:
    """A model without embeddings reads its tokens one-hot."""
    if "embedding.weight" in weights:
        return weights["embedding.weight"][tokens]
    return (tokens[..., None] == np.arange(len(weights["head.bias"]))).astype(np.float32)


def run_layer(
    cell: RecurrentCell,
    weights: LayerWeights,
    inputs: np.ndarray,
    nonlinearity: str = "tanh",
    start: Signals | None = None,
) -> Signals:
    """From `start`, or else zeros. `inputs` is `[time, batch, features]`, and so is each signal."""
    flat = inputs.reshape(-1, inputs.shape[2]) @ weights["weight_ih"].T + weights["bias_ih"]
    recurrent = np.ascontiguousarray(weights["weight_hh"].T)
    zeros = np.zeros((inputs.shape[1], len(recurrent)), np.float32)
    steps, before = [], start or dict.fromkeys(STATE_SIGNALS, zeros)
    for from_input in flat.reshape(*inputs.shape[:2], -1):
        from_state = before["hidden"] @ recurrent + weights["bias_hh"]
        before = cell.step(from_input, from_state, before, nonlinearity)
        steps.append(before)
    return {name: np.stack([step[name] for step in steps]) for name in before}
