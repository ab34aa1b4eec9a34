"""The names and shapes of a model's weights, as its record implies them."""

from .record import GATES, Architecture, Record

Shapes = dict[str, tuple[int, ...]]


def weight_shapes(record: Record) -> Shapes:
    return language_shapes(record.architecture, len(record.vocabulary))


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
    hidden = architecture.hidden
    rows = GATES[architecture.cell] * hidden
    shapes: Shapes = {}
    for layer in range(architecture.layers):
        shapes[f"rnn.weight_ih_l{layer}"] = (rows, hidden if layer else inputs)
        shapes[f"rnn.weight_hh_l{layer}"] = (rows, hidden)
        shapes[f"rnn.bias_ih_l{layer}"] = shapes[f"rnn.bias_hh_l{layer}"] = (rows,)
    return shapes
