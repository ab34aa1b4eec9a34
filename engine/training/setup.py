"""What a training run needs from a task, and the plan that both tasks fill in."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from ...plugins.events import Job
from ..corpus.labels import Unlabelled
from ..corpus.spool import Spool
from ..corpus.tokens import TokenFile
from ..models.file import ModelFile
from ..models.record import Cell, Record
from ..networks.base import Dropout, Network
from .machine import Machine
from .optimizers import Recipe
from .settings import OptimizerName, Order, Schedule, TrainSettings
from .stage import Measure, Stage


@dataclass(frozen=True)
class Plan:
    """The settings of a run with nothing left open. A checkpoint holds it."""

    cell: Cell
    hidden: int
    layers: int
    embedding_size: int
    dropout: float
    token_dropout: float
    optimizer: OptimizerName
    lr: float
    weight_decay: float
    schedule: Schedule
    batch_size: int
    order: Order
    epochs: float
    checks: int

    @classmethod
    def of(cls, settings: TrainSettings, **picked: Any) -> Self:
        """What the user gave wins over what was picked."""
        given = settings.model_dump(include={own.name for own in fields(cls)}, exclude_none=True)
        return cls(**picked | given)

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.optimizer, self.lr, self.weight_decay, self.schedule)

    @property
    def drops(self) -> Dropout:
        return Dropout(self.dropout, self.token_dropout)


@dataclass(frozen=True)
class Materials:
    """What a task is made from."""

    corpus: Spool
    valid: Spool | None
    base: ModelFile | None
    settings: TrainSettings
    machine: Machine
    seed: int
    saved_plan: dict[str, Any] | None
    """A resumed run's."""
    document_weights: np.ndarray | None = None
    earlier: Record | None = None
    """A resumed language model's record. Its tokens and shape stay, whatever else has changed."""
    unlabelled: Unlabelled = field(default_factory=Unlabelled)

    @property
    def source(self) -> Record | None:
        """The model whose tokens, shape and credits carry over."""
        return self.base.record if self.base else self.earlier


class Setup:
    plan: Plan
    record: Record
    network: Network
    tokens: TokenFile
    description: str
    """Of the data, for people."""

    @classmethod
    def prepare(cls, materials: Materials) -> Job[Self]:
        """Everything that comes before the clock starts."""
        raise NotImplementedError

    def stages(self) -> Iterator[Stage]:
        raise NotImplementedError

    def finish(self, best: Measure | None) -> Measure | None:
        """Any last touch to the network. Returns the final measure on held-out data."""
        return best
