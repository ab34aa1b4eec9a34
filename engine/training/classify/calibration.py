"""Weighs a classifier's parts on held-out rows, which also calibrates its probabilities.

Stacking (Wolpert, 1992), with one temperature for each part (Guo et al., 2017).
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ..stage import Measure

# In rows: how much evidence it takes to move far from the starting weights.
CAUTION = 2.0
# Starting weights of the net and of the n-grams.
BOTH, NET_ALONE, NGRAMS_ALONE = (0.5, 0.5), (1.0, 0.0), (0.0, 1.0)

Shares = tuple[float, float]


class Mix(NamedTuple):
    weights: Tensor
    bias: Tensor
    measure: Measure


def fit_mix(net: Tensor, ngrams: Tensor, labels: Tensor, shares: Shares) -> Mix:
    """A weight for each part and a bias for each label. A part that starts at zero stays out."""
    start = torch.tensor(shares)
    growth = torch.zeros(2, requires_grad=True)
    bias = torch.zeros(net.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([growth, bias], line_search_fn="strong_wolfe")

    def mixed() -> tuple[Tensor, Tensor]:
        # Never negative: a few unlucky rows must not turn a part's answers upside down.
        weights = start * functional.softplus(growth) / math.log(2)
        return weights, weights[0] * net + weights[1] * ngrams + bias

    def loss() -> Tensor:
        optimizer.zero_grad()
        weights, logits = mixed()
        fit = functional.cross_entropy(logits, labels, reduction="sum")
        moved = (weights - start).square().sum() + bias.square().sum()
        total = (fit + CAUTION * moved) / len(labels)
        total.backward()
        return total

    optimizer.step(loss)
    with torch.no_grad():
        weights, logits = mixed()
    return Mix(weights, bias.detach(), measure(logits, labels))


def measure(logits: Tensor, labels: Tensor) -> Measure:
    accuracy = (logits.argmax(dim=1) == labels).float().mean().item()
    return Measure(functional.cross_entropy(logits, labels).item(), accuracy, len(labels))
