"""Fits a run's stages in turn, with checkpoints, and saves the model."""

import math
import threading
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import asdict, replace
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
from .language.plan import LanguagePlan
from .loop import Trainer
from .machine import Machine
from .setup import Setup
from .stage import Measure, Outcome

UNFINISHED = ("stopped", "diverged")
# Time kept back for writing the model: this share of the limit, or more for a large file.
SAVING_SHARE = 0.005
WEIGHTS_SAVED_PER_SECOND = 30e6


def fit_and_save(
    name: str, setup: Setup, run: Run, machine: Machine, stop: threading.Event
) -> Job[Trained | None]:
    clock = Clock(run.settings.seconds, run.seconds)
    saving_seconds = 0.0 if run.settings.seconds is None else _saving_seconds(setup, clock)
    if run.network:
        setup.network.load_state_dict(run.network)
    earlier = (run.trainer or {}).get("outcomes", {})
    outcomes = {number: Outcome(**fields) for number, fields in earlier.items()}
    failures: list[OSError] = []

    def checkpoint(trainer: Trainer) -> Iterator[Event]:
        plain = {number: asdict(outcome) for number, outcome in outcomes.items()}
        run.seconds, run.trainer = clock.seconds, trainer.state_dict() | {"outcomes": plain}
        run.network = setup.network.state_dict()
        try:
            if machine.leads:
                run.save(name)
        except OSError as error:
            if not failures:
                yield Notice(f"Training goes on without checkpoints: {error.strerror}.")
            failures.append(error)

    last = best = None
    for number, stage in enumerate(setup.stages()):
        if number < run.stage:
            stage.outcome = outcomes.get(number)
            continue
        resumed = run.trainer if number == run.stage else None
        if not resumed:
            stage.begin()
        trainer = Trainer(stage, machine, clock, saving_seconds)
        if resumed:
            trainer.load_state_dict(resumed)
        elif stage.optional and not machine.agree(trainer.pace.has_room(trainer.at)):
            break
        run.stage, last = number, stage
        stage.outcome = outcomes[number] = yield from trainer.fit(
            stop, partial(checkpoint, trainer)
        )
        run.steps += stage.outcome.steps
        best = trainer.keeper.best_measure if stage.validates else None
        if stage.outcome.ended in UNFINISHED:
            break
    assert last and last.outcome
    if not machine.leads:
        return None
    outcome = last.outcome
    if last.touch_up:
        main = outcomes.get(run.stage - 1, outcome)
        outcome = replace(main, ended=outcome.ended) if outcome.ended in UNFINISHED else main
    if outcome.ended == "budget" and _made_its_own_passes(setup, run, outcome):
        outcome = replace(outcome, ended="overfit")
    last.eval()
    with torch.no_grad():
        measure = setup.finish(best)
        train_accuracy = last.train_accuracy()
    trained = yield from _save(name, setup, run, clock, outcome, measure, train_accuracy)
    if doubt := _doubt_about(trained):
        yield Notice(doubt)
    return trained


def _made_its_own_passes(setup: Setup, run: Run, outcome: Outcome) -> bool:
    """Fine-tuning leaves time unused on purpose, and the user should hear why."""
    tunes = isinstance(setup.plan, LanguagePlan) and setup.plan.tunes
    return tunes and run.settings.epochs is None and outcome.epochs >= setup.plan.epochs


def _saving_seconds(setup: Setup, clock: Clock) -> float:
    weights = count_parameters(weight_shapes(setup.record))
    return max(SAVING_SHARE * clock.limit, weights / WEIGHTS_SAVED_PER_SECOND)


def _save(
    name: str,
    setup: Setup,
    run: Run,
    clock: Clock,
    outcome: Outcome,
    measure: Measure | None,
    train_accuracy: float | None,
) -> Job[Trained]:
    settings = run.settings
    figures = {
        "steps": run.steps,
        "epochs": outcome.epochs,
        "train_loss": outcome.train_loss,
        "train_accuracy": train_accuracy,
        "valid_loss": measure and measure.loss,
        "valid_accuracy": measure and measure.accuracy,
        "majority_baseline": setup.record.training.majority_baseline,
        "ended": outcome.ended,
    }
    training = Training(
        **figures,
        seconds=clock.seconds,
        corpus=list(map(short_name, run.corpus)),
        corpus_digest=run.digests[0],
        tokens=setup.tokens.path.name,
        base=Path(settings.from_).stem if settings.from_ else None,
        seed=run.seed,
        settings=run.plan or {},
        version=metadata.version("rnnchat"),
    )
    record = setup.record.model_copy(update={"training": training})
    stopped = outcome.ended == "stopped"
    aside = run.replaces and outcome.ended in UNFINISHED
    with (
        store.claim_new(None, f"{name}-{outcome.ended}") if aside else nullcontext(name) as saved_as
    ):
        path = store.model_path(saved_as)
        half = settings.half or record.task == "classify"
        save_model(path, record, setup.network.weights(), half, settings.int8)
    seconds = clock.seconds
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
        valid_rows=measure.rows if measure else None,
        resume=name if stopped else None,
        **figures,
    )


def _doubt_about(trained: Trained) -> str | None:
    """An accuracy means nothing unless it beats the majority baseline by more than luck would."""
    baseline, rows = trained.majority_baseline, trained.valid_rows
    accuracy = trained.valid_accuracy if rows else trained.train_accuracy
    if baseline is None or accuracy is None:
        return None
    against = f"always giving the commonest label ({accuracy:.1%} against {baseline:.1%})"
    cure = "Check the text and label columns, or give it more rows or time."
    if accuracy <= baseline + 1e-6:
        return f"The model does no better than {against}. {cure}"
    if rows and accuracy <= baseline + math.sqrt(baseline * (1 - baseline) / rows):
        return f"On {rows:,} held-out rows, the model may be no better than {against}. {cure}"
    return None


def _build_graph_ahead(path: Path) -> None:
    """So that the model's first use is as quick as every later one."""
    from ..runtimes.onnx_session import cached_graph

    with suppress(UserError):
        cached_graph(ModelFile.open(path))
