"""The graph of a model file."""

from ..modelfile import ModelFile
from ..record import METADATA_KEY
from .builder import Graph
from .language import language_graph


def build_graph(file: ModelFile, int8: bool = False) -> bytes:
    graph = Graph(int8)
    language_graph(graph, file.record, file.weights())
    return graph.serialize({METADATA_KEY: file.record.model_dump_json()})
