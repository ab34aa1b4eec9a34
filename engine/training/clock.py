"""The time budget of a run."""

import math
import time


def now() -> float:
    """The only place where a run reads the time, so that a test can put another clock here."""
    return time.perf_counter()


class Clock:
    """Counts the seconds of a run, across its stages and across resumes."""

    def __init__(self, limit: float | None, spent: float = 0.0) -> None:
        self.limit = math.inf if limit is None else limit
        self._zero = now() - spent

    @property
    def seconds(self) -> float:
        return now() - self._zero

    @property
    def left(self) -> float:
        return self.limit - self.seconds


class Every:
    """Says when a recurring chore is due, and spaces it out where it turns out to be slow."""

    def __init__(self, seconds: float, most_share: float = 1.0, first: float | None = None) -> None:
        self._seconds = seconds
        self._most_share = most_share
        self._next = now() + (seconds if first is None else first)
        self._started = 0.0

    def due(self) -> bool:
        self._started = now()
        return self._started >= self._next

    def done(self) -> None:
        took = now() - self._started
        self._next = now() + max(self._seconds, took / self._most_share)
