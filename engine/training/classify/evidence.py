"""Naive Bayes ratios: how much each n-gram speaks for each label."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ...models.record import Record
from .examples import FOLDS, Examples

SMOOTHING = 1.5


class Evidence:
    """Counts, for each fold, the rows of each label in which each n-gram is present."""

    def __init__(self, record: Record, examples: Examples, device: torch.device) -> None:
        self.record, self.device = record, device
        # The held-out rows have the last fold, as their number -1 says.
        shape = FOLDS + 1, record.classifier.slots, len(record.labels)
        self.counts = torch.zeros(shape)
        for batch in examples.by_length():
            rows, slots = batch.features(record).distinct()
            in_fold = batch.folds[rows] % shape[0] * shape[1] + slots
            places = in_fold * shape[2] + batch.labels[rows]
            self.counts.view(-1).index_add_(0, torch.from_numpy(places), torch.ones(len(places)))

    def ratios(self, with_held_out: bool) -> Tensor:
        return self._ratios(self.counts[: FOLDS + with_held_out].sum(dim=0))

    def unseen(self, folds: np.ndarray, slots: np.ndarray) -> Tensor:
        """For each row, its n-grams' ratios from the other folds: as new text will meet them."""
        places = torch.from_numpy(folds[:, None, None] * self.counts.shape[1] + slots)
        return torch.nn.functional.embedding(places.to(self.device), self._without_each_fold)

    @cached_property
    def _without_each_fold(self) -> Tensor:
        total = self.counts[:FOLDS].sum(dim=0)
        return torch.cat([self._ratios(total - fold) for fold in self.counts[:FOLDS]])

    def _ratios(self, counts: Tensor) -> Tensor:
        # Smoothing in proportion to each label's size keeps a rare label from owning rare n-grams.
        sizes = counts.sum(dim=0).clamp(min=1)
        logs = (counts * (sizes.mean() / sizes)).add_(SMOOTHING).log_()
        if self.record.scores == 1:
            return (logs[:, 1:] - logs[:, :1]).to(self.device)
        return (logs - logs.mean(dim=1, keepdim=True)).to(self.device)
