"""How far along a stage is, by its epochs and by the clock."""

import math
from dataclasses import dataclass

from .clock import Clock
from .stage import Stage

# A stage needs this many times the seconds of its closing work, to be worth starting.
LEAST_ROOM = 1.2


@dataclass
class Position:
    """How far a stage has come. A checkpoint holds it."""

    began: float
    step: int = 0
    checks: int = 0
    loss: float = 0.0
    check_seconds: float = 0.0
    ended: str = ""


class Pace:
    def __init__(self, stage: Stage, clock: Clock, saving_seconds: float) -> None:
        self.stage, self.clock = stage, clock
        self._deadline = clock.limit - saving_seconds
        self._started = clock.seconds

    def progress(self, at: Position) -> float:
        """The share done of the time or of the epochs, whichever is further along."""
        stage = self.stage
        by_time = self._used_of(stage.share, at)
        if stage.first_pass_share:
            by_first_pass = max(stage.epoch, self._used_of(stage.first_pass_share, at))
            by_time = min(by_time, by_first_pass)
        return max(by_time, stage.epoch / stage.epochs)

    def has_room(self, at: Position) -> bool:
        """Whether there is time for some steps, besides the work that must follow them."""
        left = self._deadline - self.clock.seconds - self.stage.reserve
        return left >= LEAST_ROOM * self.stage.closing_checks * at.check_seconds

    def seconds_left(self, at: Position, progress: float) -> float:
        """Of the whole run."""
        own = (self.clock.seconds - at.began) * (1 - progress) / progress
        more_follows = self.stage.share < 1 and math.isfinite(self.clock.limit)
        left = self.clock.left if more_follows else min(own + self.stage.reserve, self.clock.left)
        return max(0, left)

    def tokens_per_second(self) -> float:
        return self.stage.tokens / max(1e-9, self.clock.seconds - self._started)

    def _used_of(self, share: float, at: Position) -> float:
        """The part gone of that share of the time, less what must follow the last step."""
        if math.isinf(share) or math.isinf(self._deadline):
            return 0.0
        allowed = (self._deadline - at.began) * share - self.stage.reserve
        allowed -= self.stage.closing_checks * at.check_seconds
        return (self.clock.seconds - at.began) / max(1e-9, allowed)
