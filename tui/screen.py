"""The Rich side of the console: tables on stdout, a progress bar on stderr."""

import sys

from rich.console import Console
from rich.live import Live

from ..engine.training.events import Checked, Stepped
from ..plugins import Event, Progress
from .views import view
from .views.training import progress_bar

PIPE_WIDTH = 160


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit here, in the middle of a training run."""
        self.quiet = True
        raise BrokenPipeError


class Screen:
    def __init__(self) -> None:
        self._out = _Console(width=None if sys.stdout.isatty() else PIPE_WIDTH)
        self._err = _Console(stderr=True, width=None if sys.stderr.isatty() else PIPE_WIDTH)
        self._live: Live | None = None
        self._checked: Checked | None = None

    def result(self, event: Event) -> None:
        self._out.print(view(event))

    def remark(self, event: Event) -> None:
        if isinstance(event, Checked):
            self._checked = event
        if not (isinstance(event, Checked) and self._live):
            self._err.print(view(event))

    def progress(self, event: Progress | Stepped) -> None:
        bar = progress_bar(event, self._checked)
        if self._live is None:
            self._live = Live(bar, console=self._err, transient=True, redirect_stdout=False)
            self._live.start(refresh=True)
        self._live.update(bar)

    def end_progress(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None
