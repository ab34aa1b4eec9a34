from dataclasses import dataclass

import numpy as np

from rnnchat.plugins import Ids, Logits, Sampler, UserError, softmax


@dataclass
class Mirostat(Sampler):
    """Keeps the surprise of the text near tau bits a token (Mirostat 2)."""

    name = "mirostat"
    tau: float = 3.0
    eta: float = 0.1

    def __post_init__(self) -> None:
        if self.tau <= 0 or self.eta < 0:
            raise UserError("mirostat needs tau above 0 and eta of 0 or more.")

    def start(self, prompt: Ids, batch: int) -> None:
        self._most_surprise = np.full((batch, 1), 2.0 * self.tau)

    def apply(self, logits: Logits) -> Logits:
        chances = softmax(logits)
        least = np.minimum(np.exp2(-self._most_surprise), chances.max(axis=1, keepdims=True))
        logits[chances < least] = -np.inf
        self._chances = softmax(logits)
        return logits

    def observe(self, tokens: Ids) -> None:
        drawn = np.take_along_axis(self._chances, tokens[:, None], axis=1)
        self._most_surprise -= self.eta * (-np.log2(drawn + 1e-30) - self.tau)
