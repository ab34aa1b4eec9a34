"""Fits a run's stages in turn, with checkpoints, and saves the model."""

import threading
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from functools import partial
from importlib import metadata
from pathlib import Path

import torch

from ...plugins import Event, Notice, UserError
from ...plugins.events import Job
from ..corpus.reader import short_name
from ..models import store
from ..models.file import ModelFile, count_parameters, save_model
from ..models.record import Training
from ..models.shapes import weight_shapes
from .checkpoint import Run
from .clock import Clock
from .events import Trained
from .loop import Trainer
from .machine import Machine
from .setup import Setup


def fit_and_save(
    name: str, setup: Setup, run: Run, machine: Machine, stop: threading.Event
) -> Job[Trained | None]:
    clock = Clock(run.settings.seconds, run.seconds)
    if run.network:
        setup.network.load_state_dict(run.network)
    failures: list[OSError] = []

    def checkpoint(trainer: Trainer) -> Iterator[Event]:
        run.seconds, run.trainer = clock.seconds, trainer.state_dict()
        run.network = setup.network.state_dict()
        try:
            if machine.leads:
                run.save(name)
        except OSError as error:
            if not failures:
                yield Notice(f"Training goes on without checkpoints: {error.strerror}.")
            failures.append(error)

    trainer = None
    for number, stage in enumerate(setup.stages()):
        if number < run.stage:
            continue
        run.steps += trainer.at.step if trainer else 0
        resumed = run.trainer if number == run.stage else None
        if not resumed:
            stage.begin()
        trainer = Trainer(stage, machine, clock)
        if resumed:
            trainer.load_state_dict(resumed)
        run.stage = number
        yield from trainer.fit(stop, partial(checkpoint, trainer))
        if trainer.at.ended == "stopped":
            break
    assert trainer is not None
    return (yield from _save(name, setup, run, trainer)) if machine.leads else None


def _save(name: str, setup: Setup, run: Run, trainer: Trainer) -> Job[Trained]:
    at, stage, settings = trainer.at, trainer.stage, run.settings
    stage.eval()
    with torch.no_grad():
        measure = setup.finish(trainer.keeper.best_measure if stage.validates else None)
        train_accuracy = stage.train_accuracy()
    figures = {
        "steps": run.steps + at.step,
        "epochs": stage.epoch,
        "train_loss": at.loss,
        "train_accuracy": train_accuracy,
        "valid_loss": measure and measure.loss,
        "valid_accuracy": measure and measure.accuracy,
        "ended": at.ended,
    }
    training = Training(
        **figures,
        seconds=trainer.clock.seconds,
        corpus=list(map(short_name, run.corpus)),
        corpus_digest=run.digests[0],
        tokens=setup.tokens.path.name,
        base=Path(settings.from_).stem if settings.from_ else None,
        seed=run.seed,
        settings=run.plan or {},
        version=metadata.version("rnnchat"),
    )
    record = setup.record.model_copy(update={"training": training})
    stopped = at.ended == "stopped"
    aside = run.replaces and at.ended in ("stopped", "diverged")
    with store.claim_new(None, f"{name}-{at.ended}") if aside else nullcontext(name) as saved_as:
        path = store.model_path(saved_as)
        save_model(
            path, record, setup.network.weights(), settings.half or record.task == "classify"
        )
    seconds = trainer.clock.seconds
    if aside:
        yield Notice(f"This run did not finish, so the old '{name}' stays.")
    if not stopped:
        store.checkpoint_path(name).unlink(missing_ok=True)
    _build_graph_ahead(path)
    return Trained(
        name=saved_as,
        path=str(path),
        task=record.task,
        seconds=seconds,
        parameters=count_parameters(weight_shapes(record)),
        base=training.base,
        resume=name if stopped else None,
        **figures,
    )


def _build_graph_ahead(path: Path) -> None:
    """So that the model's first use is as quick as every later one."""
    from ..runtimes.onnx_session import cached_graph

    with suppress(UserError):
        cached_graph(ModelFile.open(path))
