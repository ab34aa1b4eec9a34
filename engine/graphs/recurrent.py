"""PyTorch's recurrent layers as ONNX nodes."""

from collections.abc import Sequence

import numpy as np

from ..models.file import Weights
from ..models.record import Architecture
from .builder import Graph

# Where each of ONNX's gates stands in PyTorch's order: i o f c from i f g o, z r h from r z n.
GATE_ORDER = {"lstm": [0, 3, 1, 2], "gru": [1, 0, 2], "rnn": [0]}


def recurrent_layers(
    graph: Graph, shape: Architecture, weights: Weights, inputs: str, state: Sequence[str] = ()
) -> tuple[str, list[str]]:
    """The last layer's outputs, and the final state. With no `state`, it starts from zeros."""
    by_layer = [
        graph.node("Split", [part], shape.layers, axis=0) if shape.layers > 1 else [part]
        for part in state
    ]
    finals = []
    for layer in range(shape.layers):
        initial = [part[layer] for part in by_layer]
        outputs, *final = _layer(graph, shape, weights, layer, inputs, initial)
        inputs = graph("Squeeze", outputs, [1])
        finals.append(final)
    return inputs, [
        graph("Concat", *parts, axis=0) if shape.layers > 1 else parts[0]
        for parts in zip(*finals, strict=True)
    ]


def _layer(
    graph: Graph, shape: Architecture, weights: Weights, layer: int, inputs: str, initial: list[str]
) -> list[str]:
    def reordered(name: str) -> np.ndarray:
        order = GATE_ORDER[shape.cell]
        gates = np.split(weights[f"rnn.{name}_l{layer}"], len(order))
        return np.concatenate([gates[at] for at in order])[None]

    matrices = reordered("weight_ih"), reordered("weight_hh")
    bias = np.concatenate([reordered("bias_ih"), reordered("bias_hh")], axis=1).astype(np.float32)
    if shape.cell == "lstm" and graph.dynamic:
        (w, w_scales), (r, r_scales) = map(graph.stored, matrices)
        w, r = (graph("Transpose", values, perm=[0, 2, 1]) for values in (w, r))
        zeros = graph.constant(np.zeros((1, 4 * shape.hidden), np.int8))
        operands = [inputs, w, r, bias, "", *(initial or ["", ""]), ""]
        operands += [w_scales, zeros, r_scales, zeros]
        return graph.node(
            "com.microsoft.DynamicQuantizeLSTM", operands, 3, hidden_size=shape.hidden
        )
    attributes = {
        "lstm": {},
        "gru": {"linear_before_reset": 1},
        "rnn": {"activations": [shape.nonlinearity.title()]},
    }[shape.cell]
    operands = [inputs, *map(graph.matrix, matrices), bias, "", *initial]
    outputs = 3 if shape.cell == "lstm" else 2
    return graph.node(shape.cell.upper(), operands, outputs, hidden_size=shape.hidden, **attributes)
