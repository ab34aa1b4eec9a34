"""Memory of the text so far for `eval`, which needs it token by token rather than by words."""

from collections import Counter

import numpy as np

from ...plugins import Ids
from .memory import REMEMBERED_CHARACTERS, Trust

# How many last tokens must be the same, and the trust in what followed them. Fitted to the loss
# on poems, recipes, speeches, chat and plays.
FOR_WORDS = {
    0: Trust(0.02, 10),
    1: Trust(0.1, 0.3),
    2: Trust(0.11, 0.2),
    3: Trust(0.1, 1),
    4: Trust(0.5, 2),
}
FOR_CHARACTERS = {
    2: Trust(0.04, 0.4),
    4: Trust(0.24, 0.3),
    6: Trust(0.12, 0.3),
    9: Trust(0.3, 0.5),
    14: Trust(0.2, 0.3),
}
# Below this many characters to a token, the tokens are taken for characters.
SHORTEST_WORDS = 1.2


def remember(log_probabilities: np.ndarray, run: Ids, characters_per_token: float) -> np.ndarray:
    """The network's `log_probabilities` of `run[1:]`, each blended with the tokens before it."""
    trusts = FOR_WORDS if characters_per_token >= SHORTEST_WORDS else FOR_CHARACTERS
    span = round(REMEMBERED_CHARACTERS / characters_per_token)
    chances = np.exp(log_probabilities.astype(np.float64))
    for length, trust in trusts.items():
        seen, same = _counts(run.tolist(), length, span)
        share = trust.most * seen / (seen + trust.halfway)
        chances = (1 - share) * chances + share * same / seen.clip(min=1)
    return np.log(chances.clip(min=np.finfo(np.float64).tiny))


def _counts(ids: list[int], length: int, span: int) -> np.ndarray:
    """For each token but the first: how often the `length` before it came within the last `span`,
    and how often that same token followed them."""
    counts: Counter[tuple[int, ...]] = Counter()
    found = np.zeros((2, len(ids) - 1))
    first = max(1, length)
    for at in range(first, len(ids)):
        run = tuple(ids[at - length : at + 1])
        found[:, at - 1] = counts[run[:-1]], counts[run]
        counts[run[:-1]] += 1
        counts[run] += 1
        if at - span >= first:
            old = tuple(ids[at - span - length : at - span + 1])
            for forgotten in (old[:-1], old):
                counts[forgotten] -= 1
                if not counts[forgotten]:
                    del counts[forgotten]
    return found
