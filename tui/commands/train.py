"""train and presets."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

import typer

from ...engine import ReadOptions, TrainSettings
from ...engine.system.devices import Device
from ...engine.training import settings as training_settings
from ...engine.training.api import training
from ...plugins import Event, Rows
from ..session import Session
from .arguments import Force, NewName

STOP_WITH_STDIN = "RNNCHAT_STOP_WITH_STDIN"


def train(
    corpus: Annotated[
        list[str] | None,
        typer.Argument(metavar="CORPUS...", help="Files, folders, URLs, corpus names or -."),
    ] = None,
    *,
    name: NewName = None,
    settings: TrainSettings,
    reading: ReadOptions,
    device: Annotated[Device, typer.Option(help="auto takes a GPU if there is one.")] = "auto",
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run --name.")] = False,
    force: Force = False,
    session: Session,
) -> Iterator[Event]:
    """Train a model on your text. Whatever you leave out is picked for you."""
    if os.environ.get(STOP_WITH_STDIN):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=_stop_with_stdin, args=[session.stop], daemon=True).start()
    job = training(corpus or [], settings, reading, name, device, force, resume, session.stop)
    if trained := (yield from job):
        yield trained


def _stop_with_stdin(stop: threading.Event) -> None:
    """The chat closes this pipe to stop a run. It works on Windows, and if the chat is killed."""
    # Polled, because on Windows a thread blocked on stdin holds up the loading of DLLs.
    if hasattr(os, "set_blocking"):
        os.set_blocking(0, False)
    while not stop.wait(0.05):
        with suppress(BlockingIOError):
            if not os.read(0, 1):
                signal.raise_signal(signal.SIGINT)
                return


def presets() -> Iterator[Event]:
    """List the classic tutorial set-ups for `train --preset`."""
    rows = [
        {"name": name, "description": training_settings.read_preset(name).get("description", "")}
        for name in training_settings.presets()
    ]
    yield Rows(rows)
