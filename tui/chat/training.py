"""A training run in a child process, and the panel that follows it."""

import asyncio
import os
import sys
from asyncio.subprocess import PIPE, STDOUT, Process
from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Static
from textual_plot import HiResMode, PlotWidget

from ...engine.training.events import Checked, Previewed, Stepped
from ...plugins import Event, Notice, Progress
from ..jsonlines import training_event
from ..stopping import STOP_WITH_STDIN
from ..views.base import plain
from ..views.training import progress_bar
from .events import Failed

SECONDS_TO_SAVE = 30
PLOTTED_POINTS = 200
STEPS_BETWEEN_PLOTS, STEPS_BEFORE_FIRST_PLOT = 10, 3
# The loss of this first share of the steps would flatten the rest of the curve.
UNPLOTTED_SHARE = 0.025


class TrainingPanel(Vertical):
    """The run is the same CLI with `--json`, so its crash cannot take the chat with it."""

    def __init__(self) -> None:
        super().__init__()
        self.border_title = "training"
        self.border_subtitle = "Esc stops and keeps the best"
        self._process: Process | None = None
        self._stopping = False
        self._steps: list[Stepped] = []
        self._checks: list[Checked] = []

    def compose(self) -> ComposeResult:
        with Horizontal():
            plot = PlotWidget(allow_pan_and_zoom=False)
            plot.can_focus = False
            yield plot
            yield Static(plain("Samples appear here as it learns.", "dim"), id="preview")
        yield Static(progress_bar(Progress("Starting"), None), id="progress")

    def on_mount(self) -> None:
        plot = self.query_one(PlotWidget)
        plot.margin_top, plot.margin_bottom, plot.margin_left = 0, 1, 6

    async def follow(self, arguments: list[str], report: Callable[[Event], object]) -> None:
        """Run to the end, passing on whatever belongs in the transcript."""
        environment = {**os.environ, STOP_WITH_STDIN: "1", "PYTHONIOENCODING": "utf-8"}
        command = [sys.executable, "-P", "-m", "rnnchat.tui", "train", "--json", *arguments]
        self._process = process = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=STDOUT, env=environment, limit=1 << 24
        )
        assert process.stdout
        if self._stopping:
            self.stop()
        failed = False
        async for raw in process.stdout:
            line = raw.decode(errors="replace").rstrip()
            event = training_event(line)
            if line.startswith("Error: "):
                failed = True
            if isinstance(event, Stepped | Checked | Previewed):
                self.show(event)
            else:
                report(event or (Failed(line.removeprefix("Error: ")) if failed else Notice(line)))
        if (status := await process.wait()) and not failed:
            died = Failed(f"The training process ended with status {status}.")
            report(Notice("Stopped before the first step.") if self._stopping else died)

    def stop(self) -> None:
        self._stopping = True
        self.border_subtitle = "stopping"
        if self._process and self._process.stdin:
            self._process.stdin.close()

    async def close(self) -> None:
        """Stop, and wait until the process has saved its model and gone."""
        self.stop()
        if self._process:
            try:
                await asyncio.wait_for(self._process.wait(), SECONDS_TO_SAVE)
            except TimeoutError:
                self._process.kill()
                await self._process.wait()

    def show(self, event: Stepped | Checked | Previewed) -> None:
        if not self.query("#preview"):
            return  # The chat is closing.
        if isinstance(event, Previewed):
            self.query_one("#preview", Static).update(plain((event.prompt + event.text).strip()))
            return
        if self._steps and self._steps[-1].stage != event.stage:
            self._steps, self._checks = [], []
        if isinstance(event, Checked):
            self._checks.append(event)
            self._plot()
            return
        self._steps.append(event)
        bar = progress_bar(event, self._checks[-1] if self._checks else None)
        self.query_one("#progress", Static).update(bar, layout=False)
        if len(self._steps) % STEPS_BETWEEN_PLOTS == STEPS_BEFORE_FIRST_PLOT:
            self._plot()

    def _plot(self) -> None:
        first = int(len(self._steps) * UNPLOTTED_SHARE)
        stride = 1 + len(self._steps) // PLOTTED_POINTS
        steps = self._steps[first::stride]
        accuracy = [(c.seconds, 100 * c.valid_accuracy) for c in self._checks if c.valid_accuracy]
        curves = {"yellow": accuracy}
        self.border_title = "training · [ansi_yellow]validation accuracy[/]"
        if not accuracy:
            valid = [(c.seconds, c.valid_loss) for c in self._checks if c.valid_loss]
            curves = {"cyan": [(step.seconds, step.train_loss) for step in steps], "yellow": valid}
            self.border_title = "[ansi_cyan]training loss[/] · [ansi_yellow]validation loss[/]"
        plot = self.query_one(PlotWidget)
        plot.clear()
        for color, points in curves.items():
            if len(points) > 1:
                seconds, values = zip(*points, strict=True)
                plot.plot(seconds, values, color, HiResMode.BRAILLE)
