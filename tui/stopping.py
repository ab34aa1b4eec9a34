"""How the chat stops a training process: it closes that process's standard input.

Unlike a signal, this works on Windows, and also when the chat is killed.
"""

import os
import signal
import sys
import threading
import time
from contextlib import suppress

STOP_WITH_STDIN = "RNNCHAT_STOP_WITH_STDIN"
SECONDS_BETWEEN_LOOKS = 0.05


def stop_when_chat_asks() -> None:
    """In a process that the chat started, make the end of standard input act as Ctrl+C."""
    if os.environ.get(STOP_WITH_STDIN):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=_interrupt_at_end_of_input, daemon=True).start()


def _interrupt_at_end_of_input() -> None:
    with suppress(OSError):
        _wait_for_end_of_input()
    signal.raise_signal(signal.SIGINT)


def _wait_for_end_of_input() -> None:
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        # A thread that waits in a read holds up any DLL that looks at standard input as it loads,
        # and torch's do. Peeking never waits, and raises once the pipe is closed.
        pipe = msvcrt.get_osfhandle(0)
        while True:
            _winapi.PeekNamedPipe(pipe)
            time.sleep(SECONDS_BETWEEN_LOOKS)
    else:
        while os.read(0, 1):
            pass
