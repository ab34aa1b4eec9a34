"""A recurrent net and a linear model of hashed n-grams, whose scores are added."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..models.features import FAR_BELOW, TYPICAL_NGRAMS, Features
from ..models.record import Record
from ..models.shapes import classifier_shapes
from .base import Dropout, Network, drop, recurrent, run_recurrent

NGRAM_DROPOUT = 0.5


class NgramModel(nn.Module):
    """Logistic regression on which n-grams are present, each scaled by its naive Bayes ratio.

    NB-SVM (Wang and Manning, "Baselines and Bigrams", 2012), with a logistic loss.
    """

    ratios: Tensor

    def __init__(self, record: Record) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(record.classifier.slots, record.scores))
        self.register_buffer("ratios", torch.zeros_like(self.weight))

    def forward(self, features: Features) -> Tensor:
        rows, slots = features.distinct()
        scale = np.sqrt(TYPICAL_NGRAMS / np.bincount(rows), dtype=np.float32)
        if self.training:
            kept = (torch.rand(len(rows)) > NGRAM_DROPOUT).numpy()
            rows, slots, scale = rows[kept], slots[kept], scale / (1 - NGRAM_DROPOUT)
        rows, slots, scale = (
            torch.from_numpy(x).to(self.weight.device) for x in (rows, slots, scale)
        )
        weights = functional.embedding(slots, self.weight, sparse=True)
        terms = weights * self.ratios.index_select(0, slots)
        totals = terms.new_zeros(len(scale), terms.shape[1]).index_add(0, rows, terms)
        scores = totals * scale[:, None]
        two_labels = scores.shape[1] == 1
        return torch.cat([-scores / 2, scores / 2], dim=1) if two_labels else scores


class ClassifierNetwork(Network):
    """The recurrent net reads each token's embedding beside the ratios of its n-grams.

    The ratios carry what the words mean for the labels, so the net is free to learn what context
    does to them: negation, "but", a verdict at the end.
    """

    mix: Tensor
    mix_bias: Tensor
    held_out: Tensor
    """Loss and accuracy once calibrated. A checkpoint keeps it; the model file does not."""

    def __init__(self, record: Record, dropout: Dropout | None = None) -> None:
        super().__init__()
        self.architecture = shape = record.architecture
        self.extra = extra = record.classifier
        self.dropout = dropout or Dropout()
        shapes = classifier_shapes(record)
        self.embedding = nn.Embedding(shapes["embedding.weight"][0], shape.embedding_size)
        nn.init.normal_(self.embedding.weight, std=0.1)
        inputs = shape.embedding_size + extra.ngrams * record.scores
        self.rnn = recurrent(shape, inputs, self.dropout.units) if shape.layers else None
        self.dense = nn.Linear(shapes["dense.weight"][1], extra.dense) if extra.dense else None
        self.head = nn.Linear(shapes["head.weight"][1], len(record.labels))
        self.ngram = NgramModel(record) if extra.ngrams else None
        self.register_buffer("mix", torch.tensor([0.5, 0.5] if extra.ngrams else [1.0, 0.0]))
        self.register_buffer("mix_bias", torch.zeros(len(record.labels)))
        self.register_buffer("held_out", torch.full((2,), torch.nan))

    def forward(self, features: Features) -> Tensor:
        logits = self.mix[0] * self.recurrent_logits(features) + self.mix_bias
        return logits + self.mix[1] * self.ngram(features) if self.ngram else logits

    def recurrent_logits(self, features: Features, evidence: Tensor | None = None) -> Tensor:
        """`evidence` stands in for the model's own ratios, which have seen the training rows."""
        device = self.mix.device
        dropout = self.dropout if self.training else Dropout()
        mask = torch.from_numpy(features.real.T[..., None]).to(device)
        values = drop(
            self.embedding(torch.from_numpy(features.embedded.T).to(device)), dropout.tokens, 2
        )
        if self.ngram:
            if evidence is None:
                evidence = self.ngram.ratios[torch.from_numpy(features.slots).to(device)]
            values = torch.cat([values, evidence.flatten(2).transpose(0, 1)], dim=2)
        if self.rnn:
            values, _ = run_recurrent(self.rnn, values, ())
        pooled = functional.dropout(self._pool(values, mask), dropout.units)
        return self.head(self.dense(pooled).relu() if self.dense else pooled).float()

    def _pool(self, values: Tensor, mask: Tensor) -> Tensor:
        lengths = mask.sum(dim=0)
        if self.extra.pooling == "last":
            return values[lengths[:, 0] - 1, torch.arange(len(lengths))]
        mean = (values * mask).sum(dim=0) / lengths
        if self.extra.pooling == "mean":
            return mean
        lowered = values + torch.where(mask, 0, FAR_BELOW).to(values.dtype)
        peak = lowered.max(dim=0).values
        return torch.cat([peak, mean], dim=1)
