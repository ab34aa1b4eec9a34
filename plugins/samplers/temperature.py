from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge

from ..sampler import Logits, Sampler

# Dividing by less than this drowns the random draw in rounding, or overflows.
GREEDY_BELOW = 1e-4


@dataclass
class Temperature(Sampler):
    """Below 1 favours likely tokens, above 1 unlikely ones; 0 always takes the likeliest."""

    name = "temperature"
    t: Annotated[float, Ge(0)] = 1.0

    def apply(self, logits: Logits) -> Logits:
        if self.t < GREEDY_BELOW:
            best = logits.argmax(axis=1)
            logits.fill(-np.inf)
            logits[np.arange(len(logits)), best] = 0
        else:
            logits /= self.t
        return logits
