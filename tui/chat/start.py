"""Opens whichever face of the chat suits the streams."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from ...engine import Placement
from ...engine.models import store
from .chat import Chat
from .keyboard import choose_protocol, hasten_escape


def start_chat(model: str | None, placement: Placement) -> None:
    if model is not None:
        store.find(model)  # A mistyped name is an error, not an empty chat.
    with _sole_reader() as stdin:
        if stdin.isatty() and sys.stdout.isatty():
            choose_protocol()
            from .app import ChatApp

            hasten_escape()
            ChatApp(Chat(model, placement)).run()
        else:
            from .repl import repl

            repl(Chat(model, placement, interactive=False), stdin.buffer)


@contextmanager
def _sole_reader() -> Iterator[TextIO]:
    """A command that read standard input would wait for good, or take the chat's next lines."""
    stdin, sys.stdin = sys.stdin, io.TextIOWrapper(io.BytesIO(), "utf-8")
    try:
        yield stdin
    finally:
        sys.stdin = stdin
