from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge

from ..sampler import Logits, Sampler


@dataclass
class TopK(Sampler):
    """Keeps the k likeliest tokens."""

    name = "top-k"
    k: Annotated[int, Ge(1)] = 40

    def apply(self, logits: Logits) -> Logits:
        if self.k < logits.shape[1]:
            lowest_kept = np.partition(logits, -self.k, axis=1)[:, -self.k, None]
            np.putmask(logits, logits < lowest_kept, -np.inf)
        return logits
