"""What everything above a runtime may ask of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...plugins import Ids, Logits
from ..models.record import Architecture
from ..models.shapes import state_names

State = tuple[np.ndarray, ...]
"""Arrays with the batch along axis 1."""


@dataclass(frozen=True)
class Backend:
    """What is really running a model."""

    runtime: str
    device: str
    provider: str


class Runtime:
    """Runs a language model: tokens and state in, logits and state out."""

    def __init__(self, architecture: Architecture, backend: Backend) -> None:
        self.architecture = architecture
        self.backend = backend

    def run(self, tokens: Ids, state: State) -> tuple[Logits, State]:
        """`tokens` is `[time, batch]`, and the logits are `[time, batch, vocabulary]`."""
        raise NotImplementedError

    def zero_state(self, batch: int) -> State:
        shape = (self.architecture.layers, batch, self.architecture.hidden)
        return tuple(np.zeros(shape, np.float32) for _ in state_names(self.architecture))

    def stepper(self, state: State) -> Callable[[Ids], Logits]:
        """A function that takes one token a sequence and carries the state itself.

        The logits that it returns are valid until the next call.
        """

        def step(tokens: Ids) -> Logits:
            nonlocal state
            logits, state = self.run(tokens[None], state)
            return logits[0]

        return step


class Scorer(Protocol):
    """Runs a classifier."""

    backend: Backend

    def probabilities(self, texts: list[str]) -> np.ndarray:
        """`[texts, labels]`, for one batch."""
        ...


def repeat_state(state: State, batch: int) -> State:
    return tuple(part.repeat(batch, axis=1) for part in state)
