"""Naive Bayes ratios: how much each n-gram speaks for each label.

They are the log-count ratios of NB-SVM (Wang and Manning, "Baselines and Bigrams", 2012).
"""

import math

import numpy as np
import torch
from torch import Tensor

from ...models.record import Record
from .. import clock
from .examples import Examples
from .folds import FOLDS, HELD_OUT

# Added to every count, so that an n-gram seen once or twice says little.
SMOOTHING = 1.5


class Evidence:
    """Counts the rows of each label in which each n-gram is present, fold by fold."""

    def __init__(
        self, record: Record, examples: Examples, device: torch.device, seconds: float = math.inf
    ) -> None:
        """If counting takes longer than `seconds`, a random part of the rows has to do."""
        self.record = record
        self._without_each_fold: Tensor | None = None
        slots, labels = record.classifier.slots, len(record.labels)
        # The held-out rows come after the last fold.
        counts = np.zeros((FOLDS + 1, slots, labels), np.float32)
        sizes = np.zeros((FOLDS + 1, labels), np.int64)
        deadline = clock.now() + seconds
        batches = list(examples.by_length(record))
        for at in np.random.default_rng(0).permutation(len(batches)):
            batch = batches[at]
            rows, present = batch.features(record).distinct()
            folds = np.where(batch.folds == HELD_OUT, FOLDS, batch.folds)
            places = (folds[rows] * slots + present) * labels + batch.labels[rows]
            np.add.at(counts.reshape(-1), places, np.float32(1))
            np.add.at(sizes, (folds, batch.labels), np.bincount(rows))
            if clock.now() > deadline:
                break
        self._by_fold, self._held_out = torch.from_numpy(counts).to(device).split([FOLDS, 1])
        self._sizes, self._held_out_sizes = torch.from_numpy(sizes).to(device).split([FOLDS, 1])
        self._total = self._by_fold.sum(dim=0)

    def of_training_rows(self) -> Tensor:
        return self._ratios(self._total, self._sizes.sum(dim=0))

    def of_all_rows(self) -> Tensor:
        sizes = self._sizes.sum(dim=0) + self._held_out_sizes[0]
        return self._ratios(self._total + self._held_out[0], sizes)

    def unseen(self, folds: np.ndarray, slots: np.ndarray) -> Tensor:
        """For each row, its n-grams' ratios from the other folds: as new text will meet them."""
        own, places = (torch.from_numpy(ids).to(self._total.device) for ids in (folds, slots))
        in_own_fold = own[:, None, None] * len(self._total) + places
        look_up = torch.nn.functional.embedding
        if self._without_each_fold is not None:
            return look_up(in_own_fold, self._without_each_fold)
        counts = look_up(places, self._total) - look_up(in_own_fold, self._by_fold.flatten(0, 1))
        sizes = self._sizes.sum(dim=0) - self._sizes[own]
        return self._ratios(counts, sizes[:, None, None])

    def tabulate(self) -> None:
        """Works out all that `unseen` can give. That takes a moment, and repays a long run."""
        sizes = self._sizes.sum(dim=0) - self._sizes
        table = self._total.new_empty(FOLDS, len(self._total), self.record.scores)
        for fold in range(FOLDS):
            table[fold] = self._ratios(self._total - self._by_fold[fold], sizes[fold])
        self._without_each_fold = table.flatten(0, 1)

    def _ratios(self, counts: Tensor, sizes: Tensor) -> Tensor:
        """Both have the labels last. `sizes` is the sum of each label's counts over all n-grams."""
        # Smoothing in proportion to each label's size keeps a rare label from owning rare n-grams.
        sizes = sizes.clamp(min=1).float()
        logs = (counts * (sizes.mean(dim=-1, keepdim=True) / sizes)).add_(SMOOTHING).log_()
        if self.record.scores == 1:
            return logs[..., 1:] - logs[..., :1]
        return logs.sub_(logs.mean(dim=-1, keepdim=True))
