from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Interval

from ..sampler import Ids, Logits, Sampler


@dataclass
class RepetitionPenalty(Sampler):
    """Divides a token's probability by the penalty for each time it is among the last few."""

    name = "repetition-penalty"
    penalty: Annotated[float, Ge(1)] = 1.3
    window: Annotated[int, Interval(ge=1, le=10_000)] = 64

    def start(self, prompt: Ids, batch: int) -> None:
        self._recent = np.tile(prompt[-self.window :], (batch, 1))

    def apply(self, logits: Logits) -> Logits:
        rows = np.arange(len(logits))[:, None]
        np.subtract.at(logits, (rows, self._recent), np.float32(np.log(self.penalty)))
        return logits

    def observe(self, tokens: Ids) -> None:
        self._recent = np.column_stack([self._recent, tokens])[:, -self.window :]
