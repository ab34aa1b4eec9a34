"""What rnnchat needs to know of a recurrent cell."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np

from ...plugins import UserError

if TYPE_CHECKING:
    from torch import nn

LayerWeights = Mapping[str, np.ndarray]
"""One layer's weights, under the names of `weight_shapes`."""
Signals = dict[str, np.ndarray]
"""A layer's states and gates by name, with the units last. Its output is `hidden`."""


class Sizes(Protocol):
    """The part of a model's architecture that its cell reads."""

    @property
    def layers(self) -> int: ...
    @property
    def hidden(self) -> int: ...
    @property
    def nonlinearity(self) -> str: ...


class GraphWriter(Protocol):
    """The part of `graphs/builder.py` that a cell writes its nodes with."""

    dynamic: bool

    def __call__(self, kind: str, *inputs: Any, **attributes: Any) -> str: ...
    def node(
        self, kind: str, inputs: Sequence[Any], outputs: int, **attributes: Any
    ) -> list[str]: ...
    def matrix(self, weights: np.ndarray) -> str: ...
    def stored(self, weights: np.ndarray) -> tuple[str, str]: ...


class RecurrentCell:
    """A cell gives its name, its gates, its torch layers and its ONNX nodes."""

    name: ClassVar[str]

    gates: ClassVar[tuple[str, ...]]
    """The blocks of `hidden` rows that its weights stack, in torch's order."""

    states: ClassVar[tuple[str, ...]] = ("h",)
    """What it carries from step to step. These name an export's inputs."""

    nonlinearities: ClassVar[tuple[str, ...]] = ("tanh",)

    rate_factor: ClassVar[float] = 1.0
    """What the default learning rate is multiplied by."""

    stacks_well: ClassVar[bool] = True
    """Whether a large model gets a second layer by default."""

    def weight_shapes(self, inputs: int, hidden: int) -> dict[str, tuple[int, ...]]:
        """Of one layer. In a model, layer 0's `weight_ih` is called `rnn.weight_ih_l0`."""
        rows = len(self.gates) * hidden
        return {
            "weight_ih": (rows, inputs),
            "weight_hh": (rows, hidden),
            "bias_ih": (rows,),
            "bias_hh": (rows,),
        }

    def recognizes(self, weight_hh: np.ndarray) -> bool:
        """Whether `import` should take a foreign layer with this matrix for this cell."""
        return False

    @property
    def has_step(self) -> bool:
        return type(self).step is not RecurrentCell.step

    def step(
        self, from_input: np.ndarray, from_state: np.ndarray, before: Signals, nonlinearity: str
    ) -> Signals:
        """One step on NumPy. The first two are `W x + b` and `R h + b`."""
        raise UserError(f"The cell {self.name} has no `step`, so it cannot be looked into.")

    def torch_layers(self, inputs: int, sizes: Sizes, dropout: float) -> nn.Module:
        """All layers as one module, which is called as torch's own recurrent modules are."""
        raise NotImplementedError

    def onnx_layer(
        self, graph: GraphWriter, sizes: Sizes, weights: LayerWeights, inputs: str, state: list[str]
    ) -> list[str]:
        """One layer: its outputs `[time, 1, batch, hidden]`, and then its final states.

        `inputs` is `[time, batch, features]`. Each state is `[1, batch, hidden]`, and an empty
        `state` means zeros.
        """
        raise NotImplementedError

    def onnx_weights(
        self, weights: LayerWeights, order: Sequence[str]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The operands W, R and B of ONNX's recurrent operators, with the gates in `order`."""

        def reordered(name: str) -> np.ndarray:
            blocks = dict(zip(self.gates, np.split(weights[name], len(self.gates)), strict=True))
            return np.concatenate([blocks[gate] for gate in order])[None]

        bias = np.concatenate([reordered("bias_ih"), reordered("bias_hh")], axis=1)
        return reordered("weight_ih"), reordered("weight_hh"), bias


def stacks_gates(weight_hh: np.ndarray, gates: Sequence[str]) -> bool:
    """torch's own cells differ in how many square blocks their recurrent matrix has."""
    rows, hidden = weight_hh.shape
    return rows == len(gates) * hidden


def of_layer(weights: LayerWeights, layer: int, part: str = "rnn") -> dict[str, np.ndarray]:
    """`rnn.weight_ih_l0` becomes `weight_ih`."""
    return {
        name.removeprefix(f"{part}.").removesuffix(f"_l{layer}"): array
        for name, array in weights.items()
        if name.startswith(f"{part}.") and name.endswith(f"_l{layer}")
    }


def sigmoid(values: np.ndarray) -> np.ndarray:
    """1 / (1 + exp(-x)), in a form that cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * values)
