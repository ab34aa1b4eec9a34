"""The names and shapes of a model's weights, as its record implies them."""

from ..cells import CELLS
from .record import Architecture, Record

Shapes = dict[str, tuple[int, ...]]


def weight_shapes(record: Record) -> Shapes:
    if record.task == "classify":
        return classifier_shapes(record)
    return language_shapes(record.architecture, len(record.vocabulary))


def classifier_shapes(record: Record) -> Shapes:
    shape, extra, labels = record.architecture, record.classifier, len(record.labels)
    shapes: Shapes = {"embedding.weight": (extra.embedded + extra.buckets, shape.embedding_size)}
    inputs = shape.embedding_size + extra.ngrams * record.scores
    shapes |= recurrent_shapes(shape, inputs)
    pooled = (shape.hidden if shape.layers else inputs) * (2 if extra.pooling == "max-mean" else 1)
    if extra.dense:
        shapes |= {"dense.weight": (extra.dense, pooled), "dense.bias": (extra.dense,)}
    shapes |= {"head.weight": (labels, extra.dense or pooled), "head.bias": (labels,)}
    if extra.ngrams:
        shapes["ngram.ratios"] = shapes["ngram.weight"] = (extra.slots, record.scores)
    return shapes | {"mix": (2,), "mix_bias": (labels,)}


def language_shapes(architecture: Architecture, vocabulary: int) -> Shapes:
    embedding, hidden = architecture.embedding_size, architecture.hidden
    shapes: Shapes = {"embedding.weight": (vocabulary, embedding)} if embedding else {}
    shapes |= recurrent_shapes(architecture, embedding or vocabulary)
    if architecture.tied:
        shapes["projection.weight"] = (embedding, hidden)
    else:
        shapes["head.weight"] = (vocabulary, hidden)
    return shapes | {"head.bias": (vocabulary,)}


def recurrent_shapes(architecture: Architecture, inputs: int) -> Shapes:
    cell, hidden = CELLS[architecture.cell], architecture.hidden
    return {
        f"rnn.{name}_l{layer}": shape
        for layer in range(architecture.layers)
        for name, shape in cell.weight_shapes(hidden if layer else inputs, hidden).items()
    }


def state_names(architecture: Architecture) -> list[str]:
    return list(CELLS[architecture.cell].states)
