"""Opens whichever face of the chat suits the streams."""

import os
import sys

from ...engine import Placement
from ...engine.models import store
from .chat import Chat


def start_chat(model: str | None, placement: Placement) -> None:
    if model is not None:
        store.find(model)  # A mistyped name is an error, not an empty chat.
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        from .repl import repl

        repl(Chat(model, placement, interactive=False))
        return
    # The Kitty keyboard protocol drops what an input method types, such as Hangul.
    os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    from .app import ChatApp
    from .escape import hasten_escape

    hasten_escape()
    ChatApp(Chat(model, placement)).run()
