"""A pretrained encoder as a graph of its own, which gives each text's meaning and tone."""

import numpy as np

from ..models.encoders import Pretrained
from .builder import Graph
from .grams import GramFinder
from .linear import dense_features


def meaning_graph(encoder: Pretrained) -> bytes:
    """For each text, its outputs have a vector of length 1 and the chance of each tone."""
    graph, shape = Graph(), encoder.shape
    weights = encoder.weights | {"linear.centre": np.zeros(sum(shape.sizes), np.float32)}
    features = dense_features(GramFinder(graph, graph.text_input()), shape, weights)
    meaning = graph("Slice", features, [0], [shape.meaning], [1])
    graph.output("meaning", meaning, np.float32, ["batch", shape.meaning])
    tones = graph("Slice", features, [-shape.tones], [sum(shape.sizes)], [1])
    graph.output("tones", tones, np.float32, ["batch", shape.tones])
    return graph.serialize({})
