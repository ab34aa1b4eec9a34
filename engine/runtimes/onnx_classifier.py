"""A classifier on ONNX Runtime: the same graph that an export holds."""

import numpy as np

from ..classify.features import token_grid
from ..record import Record
from ..vocabulary import Vocabulary
from .onnx_session import Session


class OnnxScorer:
    def __init__(self, record: Record, session: Session) -> None:
        self.backend = session.backend
        self._record, self._session = record, session
        self._vocabulary = Vocabulary.of(record)

    def probabilities(self, texts: list[str]) -> np.ndarray:
        if self._vocabulary.tokenizer.pattern():
            return self._session.run({"text": np.array(texts, object)})[0]
        return self._session.run({"tokens": token_grid(texts, self._record, self._vocabulary)})[0]
