import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Interval

from ..sampler import Logits, Sampler


@dataclass
class MinP(Sampler):
    """Keeps the tokens that are at least p times as likely as the likeliest."""

    name = "min-p"
    p: Annotated[float, Interval(gt=0, le=1)] = 0.05

    def apply(self, logits: Logits) -> Logits:
        lowest_kept = logits.max(axis=1, keepdims=True) + math.log(self.p)
        np.putmask(logits, logits < lowest_kept, -np.inf)
        return logits
