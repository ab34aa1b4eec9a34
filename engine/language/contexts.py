"""Whether to answer a line in the light of the talk so far, or by itself.

A small model clings to the old subject when a line starts a new one, and one that learned from
single exchanges has never seen a third turn. But "Which one?" means nothing by itself.
"""

import math
from typing import NamedTuple

from .core import Bookmark, Core
from .scoring import text_log_probabilities

# The talk gets half of the weight once it makes the line this many nats likelier.
EVEN_GAIN = 2.0
# Each further gain of this many nats multiplies its odds by e. The model is too unsure for fewer.
NATS_PER_ODDS = 2.0
# A smaller share is not worth a round of draws.
LEAST_SHARE = 0.15
# The start of a line tells whether it follows from the talk, and reading more would cost time.
JUDGED_CHARACTERS = 120


class Context(NamedTuple):
    after: Bookmark | None
    share: float


def weigh_contexts(core: Core, said: str, talk: Bookmark | None) -> list[Context]:
    """The weightier first. Their shares add up to one."""
    if talk is None or not said:
        return [Context(talk, 1)]
    line = [core.prepare(said[:JUDGED_CHARACTERS])]
    with_talk, alone = (text_log_probabilities(core, "", after, line)[0] for after in (talk, None))
    log_odds = (with_talk - alone - EVEN_GAIN) / NATS_PER_ODDS
    share = (1 + math.tanh(log_odds / 2)) / 2  # The logistic function, which cannot overflow so.
    first, second = sorted([Context(talk, share), Context(None, 1 - share)], key=lambda c: -c.share)
    return [first, second] if second.share >= LEAST_SHARE else [Context(first.after, 1)]
