"""The graph of a model file."""

import json

from ..models.file import ModelFile
from ..models.record import METADATA_KEY
from .builder import Graph
from .classifier import classifier_graph
from .language import language_graph


def build_graph(file: ModelFile, int8: bool = False) -> bytes:
    record = file.record
    graph = Graph(int8, dynamic=record.task == "lm")
    metadata = {METADATA_KEY: record.model_dump_json()}
    if record.task == "lm":
        language_graph(graph, record, file.weights())
    else:
        classifier_graph(graph, record, file.weights())
        metadata["labels"] = json.dumps(record.labels, ensure_ascii=False)
    return graph.serialize(metadata)
