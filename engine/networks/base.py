"""What the networks of both tasks share."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..models.file import Weights
from ..models.record import Architecture
from .unrolled import run_unrolled

TorchState = tuple[Tensor, ...]


@dataclass(frozen=True)
class Dropout:
    """The share of each thing that a training step does without."""

    units: float = 0.0
    """Of the recurrent outputs, and of the embeddings where the output layer shares them."""
    tokens: float = 0.0
    """Of whole input tokens."""


class Network(nn.Module):
    architecture: Architecture

    def weights(self) -> Weights:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load(self, weights: Weights) -> None:
        """Smaller arrays fill the front rows, so a grown vocabulary keeps its old ids."""
        own = self.state_dict()
        for name, array in weights.items():
            own[name][tuple(map(slice, array.shape))] = torch.from_numpy(array)


def recurrent(shape: Architecture, inputs: int, dropout: float) -> nn.RNNBase:
    between = dropout if shape.layers > 1 else 0.0
    if shape.cell == "rnn":
        return nn.RNN(inputs, shape.hidden, shape.layers, shape.nonlinearity, dropout=between)
    kind = nn.LSTM if shape.cell == "lstm" else nn.GRU
    return kind(inputs, shape.hidden, shape.layers, dropout=between)


def run_recurrent(rnn: nn.RNNBase, inputs: Tensor, state: TorchState) -> tuple[Tensor, TorchState]:
    """An empty `state` means zeros."""
    if isinstance(rnn, nn.LSTM):
        return rnn(inputs, state or None)
    start = state[0] if state else None
    if rnn.training and inputs.is_cpu:
        outputs, final = run_unrolled(rnn, inputs, start)
    else:
        with torch.autocast("cpu", enabled=False):  # These only get slower in bf16.
            outputs, final = rnn(inputs, start)
    return outputs, (final,)


def drop(values: Tensor, share: float, shared_axis: int) -> Tensor:
    """Dropout with one mask along `shared_axis`: cheaper, and steady across a sequence."""
    if not share:
        return values
    shape = list(values.shape)
    shape[shared_axis] = 1
    return values * values.new_empty(shape).bernoulli_(1 - share).div_(1 - share)
