"""The chat without a terminal: a line in, its reply out."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from ...plugins import Event, Notice, Text
from ..console import show
from .chat import Chat
from .events import Failed, Left, Opened, ReplyBegan, guarded
from .interpreter import Interpreter
from .welcome import introduction


def repl(chat: Chat, lines: Iterable[bytes]) -> None:
    """Exits with status 1 at the end if any line failed."""
    interpreter = Interpreter(chat)
    failed = left = False

    def plainly(work: Callable[[], Iterable[Event]]) -> Iterator[Event]:
        nonlocal failed, left
        for event in guarded(work):
            match event:
                case Failed(text):
                    failed = True
                    yield Notice(f"Error: {text}")
                case Left():
                    left = True
                case Opened():
                    yield Notice(f"{introduction(chat).plain}\n/help lists what else there is.")
                case ReplyBegan(lead=lead):
                    yield Text(lead)
                case _:
                    yield event

    show(plainly(interpreter.start))
    for raw in lines:
        line = raw.decode("utf-8-sig", "replace").rstrip("\r\n")
        if line.strip():
            chat.stop.clear()
            show(plainly(partial(interpreter.handle, line)))
        if left:
            break
    if failed:
        raise SystemExit(1)
