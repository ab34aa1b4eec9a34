"""A language model's graph: tokens and state in, logits and state out."""

import numpy as np

from ..models.file import Weights
from ..models.record import Record
from ..models.shapes import state_names
from .builder import Graph
from .recurrent import recurrent_layers


def language_graph(graph: Graph, record: Record, weights: Weights) -> None:
    shape, size = record.architecture, len(record.vocabulary)
    state_shape = [shape.layers, "batch", shape.hidden]
    tokens = graph.input("tokens", np.int64, ["time", "batch"])
    state = [graph.input(name, np.float32, state_shape) for name in state_names(shape)]

    if shape.embedding_size:
        inputs = graph("Gather", graph.matrix(weights["embedding.weight"]), tokens)
    else:
        inputs = graph("OneHot", tokens, size, np.array([0, 1], np.float32))
    outputs, final = recurrent_layers(graph, shape, weights, inputs, state)
    if shape.tied:
        outputs = graph.linear(outputs, weights["projection.weight"])
    head = weights["embedding.weight" if shape.tied else "head.weight"]
    logits = graph.linear(outputs, head, weights["head.bias"])

    graph.output("logits", logits, np.float32, ["time", "batch", size])
    for name, value in zip(state, final, strict=True):
        graph.output(f"{name}_out", value, np.float32, state_shape)
