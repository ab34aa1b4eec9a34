"""Starting a run. torch is imported only once one starts."""

import os
import threading
from collections.abc import Callable

from ...plugins import Event, Progress, ReadOptions
from ...plugins.events import Job
from ..corpus.reader import Corpus, locations
from ..system.devices import Device
from ..system.jobs import finish
from .events import Trained
from .settings import TrainSettings


def train(
    corpus: Corpus = (),
    settings: TrainSettings | None = None,
    reading: ReadOptions | None = None,
    *,
    name: str | None = None,
    device: Device = "auto",
    force: bool = False,
    resume: bool = False,
    on_event: Callable[[Event], object] | None = None,
    stop: threading.Event | None = None,
) -> Trained:
    """Train and save a model. Ctrl+C, or setting `stop`, ends early and keeps the best so far."""
    settings, reading = settings or TrainSettings(), reading or ReadOptions()
    job = training(corpus, settings, reading, name, device, force, resume, stop)
    trained = finish(job, on_event)
    if trained is None:
        raise SystemExit(0)  # Under torchrun, only the first rank has a model to return.
    return trained


def training(
    corpus: Corpus,
    settings: TrainSettings,
    reading: ReadOptions,
    name: str | None,
    device: Device,
    force: bool,
    resume: bool,
    stop: threading.Event | None,
) -> Job[Trained | None]:
    yield Progress("Starting")
    # Read as torch loads. By default its threads wait for each other by spinning for so long that
    # training all but stops when another program wants a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    os.environ.setdefault("KMP_BLOCKTIME", "1")
    from .run import run_training

    stop = stop or threading.Event()
    job = run_training(locations(corpus), settings, reading, name, device, force, resume, stop)
    if os.environ.get("RANK", "0") == "0":
        return (yield from job)
    return finish(job)
