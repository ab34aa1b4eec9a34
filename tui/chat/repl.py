"""The chat without a terminal: a line in, its reply out."""

import sys
from collections.abc import Iterable, Iterator

from ...plugins import Event, Notice, Text
from ..console import show
from .chat import Chat
from .events import Failed, Left, ReplyBegan


def repl(chat: Chat) -> None:
    """Exits with status 1 at the end if any line failed."""
    failed = left = False

    def plainly(events: Iterable[Event]) -> Iterator[Event]:
        nonlocal failed, left
        for event in events:
            failed |= isinstance(event, Failed)
            left |= isinstance(event, Left)
            if isinstance(event, Failed):
                yield Notice(f"Error: {event.text}")
            else:
                yield Text(event.lead) if isinstance(event, ReplyBegan) else event

    show(plainly(chat.start()))
    if chat.model:
        show([Notice(f"Talking to {chat.model.name}.")])
    while not left and (raw := sys.stdin.buffer.readline()):
        line = raw.decode("utf-8-sig", "replace").rstrip("\r\n")
        if line.strip():
            chat.stop.clear()
            show(plainly(chat.handle(line)))
    if failed:
        raise SystemExit(1)
