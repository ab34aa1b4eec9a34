"""The names and shapes of a model's weights, as its record implies them."""

from .record import GATES, Architecture, Record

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
    hidden = architecture.hidden
    rows = GATES[architecture.cell] * hidden
    shapes: Shapes = {}
    for layer in range(architecture.layers):
        shapes[f"rnn.weight_ih_l{layer}"] = (rows, hidden if layer else inputs)
        shapes[f"rnn.weight_hh_l{layer}"] = (rows, hidden)
        shapes[f"rnn.bias_ih_l{layer}"] = shapes[f"rnn.bias_hh_l{layer}"] = (rows,)
    return shapes


def state_names(architecture: Architecture) -> list[str]:
    return ["h", "c"] if architecture.cell == "lstm" else ["h"]
