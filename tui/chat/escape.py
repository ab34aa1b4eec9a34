"""Makes Esc act at once.

Textual waits 100 to 200 ms to see whether an escape byte starts a longer sequence. Terminals send
their sequences whole, so one that arrives alone, after a pause, is the key.
"""

import time
from collections.abc import Iterable

from textual._xterm_parser import XTermParser
from textual.events import Key
from textual.message import Message

PAUSE_SECONDS = 0.05


def hasten_escape() -> None:
    feed, last_input = XTermParser.feed, 0.0

    def feed_at_once(self: XTermParser, data: str) -> Iterable[Message]:
        nonlocal last_input
        alone = data == "\x1b" and time.monotonic() - last_input > PAUSE_SECONDS
        last_input = time.monotonic()
        return [Key("escape", data)] if alone else feed(self, data)

    XTermParser.feed = feed_at_once
