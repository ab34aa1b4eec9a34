"""Runs a model that only ever saw short windows the way it was trained."""

import numpy as np

from ...plugins import Ids, Logits
from .protocol import Runtime, State

NO_TOKEN = -1


class Replay(Runtime):
    """Predicts from the last `context` tokens and a fresh state. Its state is those tokens."""

    def __init__(self, inner: Runtime, context: int) -> None:
        super().__init__(inner.architecture, inner.backend)
        self.inner = inner
        self.context = context

    def zero_state(self, batch: int) -> State:
        return (np.full((self.context, batch), NO_TOKEN),)

    def run(self, tokens: Ids, state: State) -> tuple[Logits, State]:
        history = np.concatenate([state[0], tokens])
        steps = [self._predict(history[at + 1 :][: self.context]) for at in range(len(tokens))]
        return np.stack(steps), (history[-self.context :],)

    def _predict(self, windows: Ids) -> Logits:
        # A window that is not yet full moves to the front, and its logits are read early.
        missing = (windows == NO_TOKEN).sum(axis=0)
        order = (np.arange(self.context)[:, None] + missing) % self.context
        inputs = np.take_along_axis(windows, order, axis=0).clip(min=0)
        logits, _ = self.inner.run(inputs, self.inner.zero_state(len(missing)))
        return logits[self.context - 1 - missing, np.arange(len(missing))]
