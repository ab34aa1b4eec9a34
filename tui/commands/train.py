"""train and presets."""

from collections.abc import Iterator
from typing import Annotated

import typer

from ...engine import ReadOptions, TrainSettings
from ...engine.system.devices import Device
from ...engine.training import settings as training_settings
from ...engine.training.api import training
from ...plugins import Event, Rows
from ..session import Session
from ..stopping import stop_when_chat_asks
from .arguments import Force, NewName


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
    stop_when_chat_asks()
    job = training(corpus or [], settings, reading, name, device, force, resume, session.stop)
    if trained := (yield from job):
        yield trained


def presets() -> Iterator[Event]:
    """List the classic tutorial set-ups for `train --preset`."""
    rows = [
        {"name": name, "description": training_settings.read_preset(name).get("description", "")}
        for name in training_settings.presets()
    ]
    yield Rows(rows)
