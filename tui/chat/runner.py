"""Runs the chat's lines one after another, off the screen's thread."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from queue import SimpleQueue

from ...plugins import Event, Text
from .events import ChatEvent, guarded

Work = Callable[[], Iterator[Event]]


@dataclass(frozen=True)
class Began(ChatEvent):
    line: str


@dataclass(frozen=True)
class Finished(ChatEvent):
    pass


class Runner:
    """The worker never waits for the screen: it leaves events for `collect` to pick up."""

    def __init__(self, stop: threading.Event, wake: Callable[[], object]) -> None:
        self.pending = 0
        self._stop, self._wake = stop, wake
        self._work: SimpleQueue[tuple[str | None, Work] | None] = SimpleQueue()
        self._events: deque[Event] = deque()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def submit(self, line: str | None, work: Work) -> None:
        self.pending += 1
        self._work.put((line, work))

    def collect(self) -> Iterator[Event]:
        """The events so far, with runs of text joined into one."""
        text = ""
        for _ in range(len(self._events)):
            event = self._events.popleft()
            if isinstance(event, Text):
                text += event.text
                continue
            if text:
                yield Text(text)
                text = ""
            if isinstance(event, Finished):
                self.pending -= 1
            yield event
        if text:
            yield Text(text)

    def close(self) -> None:
        self._stop.set()
        self._work.put(None)
        self._thread.join(timeout=2)

    def _serve(self) -> None:
        while submitted := self._work.get():
            line, work = submitted
            self._stop.clear()
            if line is not None:
                self._events.append(Began(line))
                self._wake()
            for event in guarded(work):
                self._events.append(event)
            self._events.append(Finished())
            self._wake()
