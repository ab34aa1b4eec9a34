"""Many support vector machines at once: a column for each label, and for each fold.

Conjugate gradients on the squared hinge loss (Chapelle, "Training a Support Vector Machine in the
Primal", 2007). The weights are a sum of the rows, each times its share, so all that is needed of
the rows is how alike they are.
"""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

# Once the loss is surely within this share of its least, further rounds change next to no answer.
SETTLED = 0.01
LINE_SEARCH_STEPS = 2
TINY = 1e-20

Likeness = Callable[[Tensor], Tensor]
"""Multiplies by the matrix of every row's dot product with every other."""


class Svm:
    """All tensors are `[rows, columns]`."""

    def __init__(
        self, likeness: Likeness, signs: Tensor, counts: Tensor, start: Tensor, penalty: float
    ) -> None:
        """`signs` is 1 where the row has the column's label, and else -1. `counts` is how much the
        row counts there, and `start` its score before any learning."""
        self.likeness, self.signs, self.counts, self.penalty = likeness, signs, counts, penalty
        self.shares = torch.zeros_like(signs)
        self.scores = start.clone()

    def loss(self) -> float:
        """For each row that counts."""
        return float(
            (self.counts * self._shortfall(self.scores).square()).sum() / self.counts.sum()
        )

    def start_from(self, shares: Tensor) -> None:
        """Those of a fit to much the same problem save many rounds, once they are scaled."""
        self._move(shares, self.likeness(shares))

    def rounds(self) -> Iterator[None]:
        """Each lowers the loss, so the caller may stop after any."""
        direction = effect = last_gradient = torch.zeros_like(self.shares)
        last_size = torch.ones(self.shares.shape[1])
        while True:
            pull = self.counts * self.signs * self._shortfall(self.scores)
            gradient = self.penalty * self.shares - pull
            its_effect = self.likeness(gradient)
            size = _dot(gradient, its_effect)
            # The left side bounds what can still be gained, and the right tends to the least loss.
            if size.sum() / self.penalty <= SETTLED * pull.abs().sum():
                return
            # Polak and Ribière's rule for how much of the last direction to keep.
            kept = ((size - _dot(last_gradient, its_effect)) / (last_size + TINY)).clamp(min=0)
            direction, effect = kept * direction - gradient, kept * effect - its_effect
            self._move(direction, effect)
            last_gradient, last_size = gradient, size
            yield

    def _move(self, direction: Tensor, effect: Tensor) -> None:
        distance = self._best_distance(direction, effect)
        self.shares.addcmul_(distance, direction)
        self.scores.addcmul_(distance, effect)

    def _shortfall(self, scores: Tensor) -> Tensor:
        """How far each score is from being a whole 1 on the right side."""
        return (self.signs * scores).neg_().add_(1).clamp_(min=0)

    def _best_distance(self, direction: Tensor, effect: Tensor) -> Tensor:
        """Newton's method along the line. `effect` is what `direction` does to the scores."""
        distance = torch.zeros(direction.shape[1])
        slope_at_zero = self.penalty * _dot(self.shares, effect)
        bend = self.penalty * _dot(direction, effect)
        signed, squared = self.counts * self.signs * effect, self.counts * effect.square()
        for _ in range(LINE_SEARCH_STEPS):
            shortfall = self._shortfall(torch.addcmul(self.scores, distance, effect))
            slope = slope_at_zero + distance * bend - _dot(signed, shortfall)
            distance -= slope / (bend + _dot(squared, shortfall.sign())).clamp(min=TINY)
        return distance


def _dot(first: Tensor, second: Tensor) -> Tensor:
    """Column by column."""
    return (first * second).sum(dim=0)
