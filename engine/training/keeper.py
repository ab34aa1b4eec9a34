"""Keeps a running average of the weights, and the best such average so far."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from .stage import Measure, Stage

# Neighbouring steps differ so little that averaging them all would only cost time.
STEPS_PER_AVERAGE = 4
# The average reaches back over about this share of the steps so far.
AVERAGED_SHARE = 0.04
# Overfitting: this many checks bring nothing, while the training loss falls to this share.
PATIENCE = 3
FALLEN_TO = 0.97


class Keeper:
    """The average is what gets validated and saved.

    At a high learning rate it is far better than the weights themselves, so a run that is stopped
    early still leaves a good model, and a rise in its loss is overfitting rather than noise.
    This is Polyak averaging (Polyak and Juditsky, 1992), with older weights fading out.
    """

    def __init__(self, stage: Stage) -> None:
        self.live: list[Tensor] = [p for p in stage.network.parameters() if p.requires_grad]
        self.averages = stage.validates and not stage.sparse and stage.recipe.schedule == "decay"
        self.average = _copy(self.live) if self.averages else []
        self.best: list[Tensor] = []
        self.best_measure = Measure(math.inf)
        self.train_loss_at_best = math.inf
        self.checks_since_best = 0

    @torch.no_grad()
    def follow(self, step: int) -> None:
        if self.averages and step % STEPS_PER_AVERAGE == 0:
            weight = min(1.0, STEPS_PER_AVERAGE / (AVERAGED_SHARE * step))
            for average, live in zip(self.average, self.live, strict=True):
                average.lerp_(live, weight)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """The network holds the average for the length of the block."""
        own = _copy(self.live) if self.averages else []
        _assign(self.live, self.average)
        try:
            yield
        finally:
            _assign(self.live, own)

    def offer(self, measure: Measure, train_loss: float) -> None:
        """Keep the weights now in the network if they are the best yet."""
        self.checks_since_best += 1
        if measure.loss < self.best_measure.loss:
            self.best, self.best_measure = _copy(self.live), measure
            self.train_loss_at_best, self.checks_since_best = train_loss, 0

    def overfits(self, train_loss: float) -> bool:
        still_fitting = train_loss < FALLEN_TO * self.train_loss_at_best
        return still_fitting and self.checks_since_best >= PATIENCE

    def restore_best(self) -> None:
        _assign(self.live, self.best)

    def state_dict(self) -> dict[str, Any]:
        measure = self.best_measure
        scalars = measure.loss, measure.accuracy, self.train_loss_at_best, self.checks_since_best
        return {"average": self.average, "best": self.best, "scalars": scalars}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        _assign(self.average, state["average"])
        self.best = state["best"]
        loss, accuracy, self.train_loss_at_best, self.checks_since_best = state["scalars"]
        self.best_measure = Measure(loss, accuracy)


def _copy(tensors: list[Tensor]) -> list[Tensor]:
    return [tensor.detach().clone() for tensor in tensors]


@torch.no_grad()
def _assign(targets: list[Tensor], sources: list[Tensor]) -> None:
    for target, source in zip(targets, sources, strict=False):
        target.copy_(source)
