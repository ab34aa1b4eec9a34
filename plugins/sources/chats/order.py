"""Some apps export the newest message first."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any


def moment(time: Any) -> float | None:
    """A number to sort by, from a count of seconds or an ISO 8601 time."""
    with suppress(ValueError, TypeError):
        return float(time)
    with suppress(ValueError, TypeError):
        parsed = datetime.fromisoformat(time)
        return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
    return None


def runs_backwards(times: Sequence[Any]) -> bool:
    moments = [time for time in map(moment, times) if time is not None]
    steps = list(pairwise(moments))
    return sum(one > other for one, other in steps) > sum(one < other for one, other in steps)
