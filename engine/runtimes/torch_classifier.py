"""A classifier on torch. Its text still goes through the export's own preprocessing."""

import numpy as np
import torch

from ..graphs.text import text_graph
from ..models.features import Features, token_grid
from ..models.file import Weights
from ..models.record import Record
from ..models.vocabulary import Vocabulary
from ..networks.classifier import ClassifierNetwork
from .onnx_session import GraphRunner
from .torch_device import backend_of, full_precision


class TorchScorer:
    def __init__(self, record: Record, weights: Weights, device: torch.device) -> None:
        self.backend = backend_of(device)
        self._record, self._device = record, device
        self._vocabulary = Vocabulary.of(record)
        self._text = (
            GraphRunner(text_graph(record)) if self._vocabulary.tokenizer.pattern() else None
        )
        self._network = ClassifierNetwork(record)
        self._network.load(weights)
        self._network.to(device).eval()

    def probabilities(self, texts: list[str]) -> np.ndarray:
        if self._text:
            tokens = self._text.run({"text": np.array(texts, object)})[0]
        else:
            tokens = token_grid(texts, self._record, self._vocabulary)
        with torch.no_grad(), full_precision(self._device):
            return self._network(Features.of(tokens, self._record)).softmax(dim=1).cpu().numpy()
