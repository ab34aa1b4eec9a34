"""A classifier's two parts, as the training loop sees them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...models.features import Features
from ...models.record import Record
from ...networks.classifier import ClassifierNetwork, NgramModel
from ..machine import Machine
from ..optimizers import Recipe
from ..stage import Measure, Stage
from .evidence import Evidence
from .examples import Examples
from .plan import LEAST_STEPS, ClassifyPlan

NGRAM_ROWS = 64
NGRAM_EPOCHS = 6
NGRAM_RATE = 0.05
ACCURACY_UP_TO_ROWS = 2_000


class ClassifyStage(Stage):
    def __init__(
        self, record: Record, train: Examples, valid: Examples | None, rows: int, seed: int
    ) -> None:
        super().__init__()
        self.record, self.examples, self.valid = record, train, valid
        self.rows, self.seed = rows, seed
        self.chance = math.log(len(record.labels)) + 1
        self.validates = valid is not None
        self.rank, self.ranks = 0, 1
        self.taken = 0
        self._batches = -(-len(train) // rows)
        self._order: tuple[int, list[np.ndarray]] = (-1, [])

    @property
    def epoch(self) -> float:
        return self.taken / self._batches

    def logits(self, batch: Examples, features: Features) -> Tensor:
        raise NotImplementedError

    def forward(self) -> Tensor:
        epoch, at = divmod(self.taken + self.rank, self._batches)
        if self._order[0] != epoch:
            random = np.random.default_rng([self.seed, epoch])
            self._order = epoch, self.examples.shuffled(self.rows, random)
        batch = self.examples[self._order[1][at]]
        self.taken += self.ranks
        self.tokens += int(batch.lengths.sum())
        logits = self.logits(batch, batch.features(self.record))
        return functional.cross_entropy(logits, torch.from_numpy(batch.labels).to(logits.device))

    def validate(self) -> Measure:
        assert self.valid is not None
        return measure(*predict(self.valid, self.record, self.logits))

    def get_extra_state(self) -> Any:
        return self.taken

    def set_extra_state(self, state: Any) -> None:
        self.taken = state


class NgramStage(ClassifyStage):
    """Quick, and the same on every rank. `prepare` runs before it starts over from zero."""

    name = "n-grams"
    sparse = True

    def __init__(
        self,
        model: NgramModel,
        record: Record,
        train: Examples,
        valid: Examples | None,
        seed: int,
        share: float,
        prepare: Callable[[], object],
    ) -> None:
        super().__init__(record, train, valid, NGRAM_ROWS, seed)
        self.network, self.share, self.prepare = model, share, prepare
        self.epochs = max(NGRAM_EPOCHS, LEAST_STEPS / self._batches)
        self.checks = 1
        # The loss is a mean over the rows, and the rate is meant for each row.
        self.recipe = Recipe("sgd", NGRAM_RATE * min(NGRAM_ROWS, len(train)), 0, "decay")
        self.prior = log_prior(train, record).to(model.ratios.device)
        self.train()

    def begin(self) -> None:
        self.prepare()
        nn.init.zeros_(self.network.get_parameter("weight"))

    def logits(self, batch: Examples, features: Features) -> Tensor:
        return self.network(features) + self.prior


class RecurrentStage(ClassifyStage):
    name = "recurrent net"

    def __init__(
        self,
        model: ClassifierNetwork,
        record: Record,
        train: Examples,
        valid: Examples | None,
        seed: int,
        plan: ClassifyPlan,
        evidence: Evidence | None,
        machine: Machine,
    ) -> None:
        super().__init__(record, train, valid, plan.batch_size, seed)
        parts = {name: part for name, part in model.named_children() if name != "ngram"}
        self.network = nn.ModuleDict(parts)
        self.recurrent_logits, self.set_mode = model.recurrent_logits, model.train
        self.evidence = evidence
        self.recipe, self.epochs, self.checks = plan.recipe, plan.epochs, plan.checks
        self.rank, self.ranks = machine.rank, machine.ranks
        self.train()

    def train(self, mode: bool = True) -> "RecurrentStage":
        self.set_mode(mode)
        return super().train(mode)

    def logits(self, batch: Examples, features: Features) -> Tensor:
        if self.evidence and self.training:
            return self.recurrent_logits(
                features, self.evidence.unseen(batch.folds, features.slots)
            )
        return self.recurrent_logits(features)

    def train_accuracy(self) -> float | None:
        if self.validates or len(self.examples) > ACCURACY_UP_TO_ROWS:
            return None
        return measure(*predict(self.examples, self.record, self.logits)).accuracy


@torch.no_grad()
def predict(
    examples: Examples, record: Record, logits: Callable[[Examples, Features], Tensor]
) -> tuple[Tensor, Tensor]:
    """Logits and true labels, in an order of their own."""
    batches = list(examples.by_length())
    scores = torch.cat([logits(batch, batch.features(record)).cpu() for batch in batches])
    return scores.float(), torch.from_numpy(np.concatenate([batch.labels for batch in batches]))


def measure(logits: Tensor, labels: Tensor) -> Measure:
    accuracy = (logits.argmax(dim=1) == labels).float().mean().item()
    return Measure(functional.cross_entropy(logits, labels).item(), accuracy)


def log_prior(examples: Examples, record: Record) -> Tensor:
    counts = np.bincount(examples.labels, minlength=len(record.labels)) + 1
    return torch.from_numpy(np.log(counts / counts.sum())).float()
