"""The training loop, the same for every task."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from threading import Event as Flag
from typing import Any

import torch

from ...plugins import Event, Notice, UserError
from ...plugins.events import Job
from .clock import Clock, Every
from .events import Checked, Stepped
from .keeper import Keeper
from .machine import Machine
from .stage import Stage

CLIP_NORM = 1.0
# Of the time limit, for writing the model.
SAVING_SHARE = 0.005


@dataclass
class Position:
    """How far a stage has come."""

    began: float
    step: int = 0
    checks: int = 0
    loss: float = 0.0
    check_seconds: float = 0.0
    ended: str = ""


class Trainer:
    def __init__(self, stage: Stage, machine: Machine, clock: Clock) -> None:
        self.stage, self.machine, self.clock = stage, machine, clock
        self.model = stage if stage.sparse else machine.parallel(stage)
        self.optimizers = stage.recipe.create(stage.network, half=machine.bf16)
        self.scaler = torch.GradScaler("cuda", init_scale=1024, enabled=machine.cuda)
        self.keeper = Keeper(stage)
        self.at = Position(began=clock.seconds)
        self._previews = Every(3, most_share=0.015, first=1)

    def fit(self, stop: Flag, checkpoint: Callable[[], Iterator[Event]]) -> Job[None]:
        """Train until the time or the epochs are used up, and end with the best weights."""
        reports, checkpoints = Every(0.1, first=0), Every(10, most_share=0.02)
        started = self.clock.seconds
        progress = self.machine.agree(self._progress())
        while not self.at.ended:
            self._step(min(progress, 1))
            progress = self._progress()
            if progress >= 1 or stop.is_set():
                self.at.ended = "budget" if progress >= 1 else "stopped"
            if not self.at.loss < 3 * self.stage.chance + 3:
                self.at.ended = "diverged"
            elif not self.at.ended and progress * self.stage.checks >= self.at.checks + 1:
                self.at.checks = int(progress * self.stage.checks)
                yield from self._check()
            progress, self.at.ended = self.machine.agree((progress, self.at.ended))
            if reports.due():
                yield self._report(progress, started)
                reports.done()
            if self.at.ended == "stopped" or (not self.at.ended and checkpoints.due()):
                yield from checkpoint()
                checkpoints.done()
        yield from self._finish()

    def _step(self, progress: float) -> None:
        with self.machine.autocast():
            loss = self.model()
        self.scaler.scale(loss).backward()
        for optimizer in self.optimizers:
            self.scaler.unscale_(optimizer)
        if not self.stage.sparse:
            torch.nn.utils.clip_grad_norm_(self.keeper.live, CLIP_NORM, foreach=None)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = self.stage.recipe.rate(progress)
            self.scaler.step(optimizer)
            optimizer.zero_grad()
        self.scaler.update()
        self.at.step += 1
        # A running mean over about the last twentieth of the steps, and at most a hundred.
        self.at.loss += (loss.item() - self.at.loss) * max(0.01, min(1, 20 / self.at.step))
        self.keeper.follow(self.at.step)

    def _progress(self) -> float:
        """The share done of the time or of the epochs, whichever is further along."""
        left = self.clock.limit * (1 - SAVING_SHARE) - self.at.began
        seconds = max(1e-9, left * self.stage.share - self.stage.reserve - self.at.check_seconds)
        by_time = (self.clock.seconds - self.at.began) / seconds
        return max(by_time, self.stage.epoch / self.stage.epochs)

    def _check(self) -> Iterator[Event]:
        if not self.machine.leads:
            return
        stage, at, started = self.stage, self.at, self.clock.seconds
        measure = preview = None
        stage.eval()
        with self.keeper.averaged(), torch.no_grad():
            with self.machine.autocast():
                if stage.validates:
                    measure = stage.validate()
                    self.keeper.offer(measure, at.loss)
                accuracy = stage.train_accuracy()
            at.check_seconds = self.clock.seconds - started
            if math.isinf(self.clock.limit) or (not at.ended and self._previews.due()):
                preview = stage.preview()
                self._previews.done()
        stage.train()
        if not at.ended and self.keeper.overfits(at.loss):
            at.ended = "overfit"
        valid = (measure.loss, measure.accuracy) if measure else (None, None)
        yield Checked(stage.name, at.step, started, stage.epoch, at.loss, accuracy, *valid)
        if preview:
            yield preview

    def _finish(self) -> Iterator[Event]:
        at, chance = self.at, self.stage.chance
        if at.loss > 1.25 * chance + 0.25 or not all(p.isfinite().all() for p in self.keeper.live):
            at.ended = "diverged"
        if at.ended == "diverged":
            advice = (
                f"Training diverged at step {at.step:,} (loss {at.loss:.3g}). "
                f"Try --lr {min(self.stage.recipe.lr / 10, 0.003):.2g}, or leave --lr out."
            )
            if not self.keeper.best_measure.loss < chance:
                raise UserError(f"{advice} Nothing was saved.")
            yield Notice(f"{advice} The best weights from before are kept.")
            at.loss = self.keeper.train_loss_at_best
        elif at.ended != "overfit":
            yield from self._check()
        self.keeper.restore_best()

    def _report(self, progress: float, started: float) -> Stepped:
        now, stage = self.clock.seconds, self.stage
        progress = min(1, max(progress, 1e-6))
        left = (now - self.at.began) * (1 - progress) / progress
        left += stage.reserve
        if stage.share < 1 and math.isfinite(self.clock.limit):
            left = self.clock.limit - now
        left = max(0, min(left, self.clock.limit - now))
        speed = self.machine.ranks * stage.tokens / (now - started)
        return Stepped(
            stage.name,
            self.at.step,
            now / (now + left),
            now,
            left,
            stage.epoch,
            self.at.loss,
            speed,
        )

    def state_dict(self) -> dict[str, Any]:
        return {
            "stage": self.stage.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "scaler": self.scaler.state_dict(),
            "keeper": self.keeper.state_dict(),
            "at": asdict(self.at) | {"ended": ""},
            "random": torch.get_rng_state(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.stage.load_state_dict(state["stage"])
        for optimizer, saved in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        if state["scaler"]:
            self.scaler.load_state_dict(state["scaler"])
        self.keeper.load_state_dict(state["keeper"])
        self.at = Position(**state["at"])
        if self.machine.leads:
            torch.set_rng_state(state["random"])
