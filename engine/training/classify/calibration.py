"""Weighs a classifier's parts on held-out rows, which also calibrates its probabilities."""

import torch
from torch import Tensor
from torch.nn import functional

# In rows: how much evidence it takes to move far from the starting weights.
CAUTION = 2.0


def fit_mix(parts: Tensor, labels: Tensor, start: Tensor) -> tuple[Tensor, Tensor]:
    """A weight for each of `parts`, which is `[rows, labels, parts]`, and a bias for each label."""
    mix, bias = start.clone().requires_grad_(), torch.zeros(parts.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([mix, bias], line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        fit = functional.cross_entropy(parts @ mix + bias, labels, reduction="sum")
        total = (fit + CAUTION * ((mix - start).square().sum() + bias.square().sum())) / len(labels)
        total.backward()
        return total

    optimizer.step(loss)
    return mix.detach(), bias.detach()
