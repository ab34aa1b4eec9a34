from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Interval

from ..sampler import Logits, Sampler


@dataclass
class TopP(Sampler):
    """Keeps the fewest likeliest tokens whose probabilities add up to p."""

    name = "top-p"
    p: Annotated[float, Interval(gt=0, le=1)] = 0.9

    def apply(self, logits: Logits) -> Logits:
        # Sorting values is many times quicker than sorting indices, and a threshold is enough.
        ascending = np.sort(logits, axis=1)
        mass = np.exp(ascending - ascending[:, -1:]).cumsum(axis=1)
        kept = mass > (1 - self.p) * mass[:, -1:]
        kept[:, -1] = True
        lowest_kept = ascending[np.arange(len(logits)), kept.argmax(axis=1), None]
        np.putmask(logits, logits < lowest_kept, -np.inf)
        return logits
