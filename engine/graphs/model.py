"""The graph of a model file."""

import json

from ..models.file import ModelFile
from ..models.record import METADATA_KEY
from .builder import Graph
from .classifier import classifier_graph
from .language import language_graph


def build_graph(file: ModelFile, int8: bool = False) -> bytes:
    """The graph of an export. With `int8`, a language model also computes in int8."""
    return _write(Graph(int8, dynamic=file.record.task == "lm"), file)


def running_graph(file: ModelFile) -> bytes:
    """The graph that rnnchat itself runs. It computes in float32, as torch does.

    A language model that is stored in int8 stays so in its graph, which is then a quarter of the
    size to write, check and read. Rounding its weights again changes none of them.
    """
    return _write(Graph(file.int8 and file.record.task == "lm", dynamic=False), file)


def _write(graph: Graph, file: ModelFile) -> bytes:
    record = file.record
    metadata = {METADATA_KEY: record.model_dump_json()}
    if record.task == "lm":
        language_graph(graph, record, file.weights())
    else:
        classifier_graph(graph, record, file.weights())
        metadata["labels"] = json.dumps(record.labels, ensure_ascii=False)
    return graph.serialize(metadata)
