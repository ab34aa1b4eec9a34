"""A classifier on ONNX Runtime: the same graph that an export holds."""

import numpy as np

from ..models.features import token_grid
from ..models.record import Record
from ..models.vocabulary import Vocabulary
from .onnx_session import GraphRunner


class OnnxScorer:
    def __init__(self, record: Record, session: GraphRunner) -> None:
        self.backend = session.backend
        self._record, self._session = record, session
        self._vocabulary = Vocabulary.of(record)

    def probabilities(self, texts: list[str]) -> np.ndarray:
        if self._vocabulary.tokenizer.pattern():
            return self._session.run({"text": np.array(texts, object)})[0]
        return self._session.run({"tokens": token_grid(texts, self._record, self._vocabulary)})[0]
