"""What a training run needs from a task, and the plan that both tasks fill in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from ...plugins import Document, Event, UserError
from ...plugins.events import Job
from ...plugins.options import flag, parse_spec
from ..corpus.spool import Spool
from ..corpus.tokens import TokenFile
from ..models.file import ModelFile
from ..models.record import Cell, Record
from ..networks.base import Dropout, Network
from .machine import Machine
from .optimizers import Recipe
from .settings import OptimizerName, Order, Schedule, TrainSettings
from .stage import Measure, Stage

SHAPE_SETTINGS = {"cell", "hidden", "layers", "embedding_size", "tied", "context"}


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
        given = settings.model_dump(
            include={field.name for field in fields(cls)}, exclude_none=True
        )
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


class Setup:
    plan: Plan
    record: Record
    network: Network
    tokens: TokenFile
    description: str
    """Of the data, for people."""

    @staticmethod
    def select(
        found: Iterable[Document | Event], settings: TrainSettings
    ) -> Iterable[Document | Event]:
        """What it learns from, of all that was read."""
        return found

    @classmethod
    def prepare(cls, materials: Materials) -> Job[Self]:
        """Everything that comes before the clock starts."""
        raise NotImplementedError

    def stages(self) -> Iterator[Stage]:
        raise NotImplementedError

    def finish(self, best: Measure | None) -> Measure | None:
        """Any last touch to the network. Returns the final measure on held-out data."""
        return best


def inherit_shape(settings: TrainSettings, base: ModelFile) -> TrainSettings:
    """`--from` fixes the shape and the tokenizer."""
    shape = base.record.architecture.model_dump(include=SHAPE_SETTINGS)
    given = settings.model_dump(include=set(shape), exclude_none=True)
    if settings.tokenizer:
        given["tokenizer"] = parse_spec(settings.tokenizer)[0]
    for name, value in given.items():
        own = shape.get(name, base.record.tokenizer.name)
        if value != own:
            raise UserError(
                f"{base.path.stem} has {flag(name)} {own}, and --from keeps that. "
                f"Leave out {flag(name)}."
            )
    return settings.model_copy(update=shape)
