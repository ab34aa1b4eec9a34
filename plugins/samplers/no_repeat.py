from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval

from ..sampler import Ids, Logits, Sampler

# Far below any real score, yet a token is left when every one would be a repeat.
LAST_RESORT = 1e4


@dataclass
class NoRepeatNgram(Sampler):
    """Never completes a run of n tokens that the text already has."""

    name = "no-repeat-ngram"
    n: Annotated[int, Interval(ge=1, le=1000)] = 12

    def start(self, prompt: Ids, batch: int) -> None:
        self._recent: list[tuple[int, ...]] = [()] * batch
        self._followers = [defaultdict[tuple[int, ...], list[int]](list) for _ in range(batch)]
        for token in prompt:
            self.observe(token.repeat(batch))

    def apply(self, logits: Logits) -> Logits:
        for row, recent, followers in zip(logits, self._recent, self._followers, strict=True):
            if recent in followers:
                row[followers[recent]] -= LAST_RESORT
        return logits

    def observe(self, tokens: Ids) -> None:
        for row, token in enumerate(tokens.tolist()):
            recent = self._recent[row]
            if len(recent) == self.n - 1:
                self._followers[row][recent].append(token)
            self._recent[row] = (*recent, token)[max(0, len(recent) + 2 - self.n) :]
