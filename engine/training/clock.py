"""The time budget of a run."""

import math
import time


class Clock:
    """Counts the seconds of a run, across its stages and across resumes."""

    def __init__(self, limit: float | None, spent: float = 0.0) -> None:
        self.limit = math.inf if limit is None else limit
        self._zero = time.perf_counter() - spent

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._zero


class Every:
    """Says when a recurring chore is due, and spaces it out where it turns out to be slow."""

    def __init__(self, seconds: float, most_share: float = 1.0, first: float | None = None) -> None:
        self._seconds = seconds
        self._most_share = most_share
        self._next = time.perf_counter() + (seconds if first is None else first)
        self._started = 0.0

    def due(self) -> bool:
        self._started = time.perf_counter()
        return self._started >= self._next

    def done(self) -> None:
        now = time.perf_counter()
        self._next = now + max(self._seconds, (now - self._started) / self._most_share)
