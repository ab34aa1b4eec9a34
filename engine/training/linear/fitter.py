"""Fits several recipes and weighs them by cross-validation, within the time."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from ....plugins.events import Job
from ..clock import Clock, Every
from ..events import Checked, Stepped
from .fits import Fit, blend
from .guessing import BELIEVED, ROUNDS_PER_FIT, Guesser
from .problem import NONE_LEFT_OUT, Problem, Recipe
from .rules import OTHER_PENALTIES, emphases, pick_guessing_folds, pick_left_out, usual_recipe
from .sharpness import calibrate
from .svm import Svm

# Of the time limit: after these, no other recipe, turn of guessing, or round of a fit is begun.
SEARCH_UNTIL, GUESS_UNTIL, FIT_UNTIL = 0.5, 0.65, 0.93
MOST_ROUNDS = 80
# In nats. Another recipe must do this much better, since so few rows could favour it by chance.
MARGIN = 0.002
# Where the progress bar stands once the texts are encoded.
ENCODED = 0.3


class Fitter:
    def __init__(self, clock: Clock, is_stopped: Callable[[], bool]) -> None:
        self.clock, self.is_stopped = clock, is_stopped
        self.steps = 0
        self.was_cut_short = False
        self._done = ENCODED
        self._reports = Every(0.1, first=0)

    def has_time(self, until: float) -> bool:
        self.was_cut_short |= self.clock.seconds > until * self.clock.limit
        return not self.is_stopped() and self.clock.seconds <= until * self.clock.limit

    def fit(self, problem: Problem, guesser: Guesser | None) -> Job[Fit]:
        """Every fit that it tries is a whole model, so there is one whenever it has to end."""
        left_out, recipe = pick_left_out(problem), usual_recipe(problem)
        best, svm = yield from self._try(problem, recipe, left_out)
        fits = [best]
        for change in self._changes(problem) if left_out else ():
            if not self.has_time(SEARCH_UNTIL):
                break
            other = recipe._replace(**change)
            fit, other_svm = yield from self._try(problem, other, left_out, svm)
            fits.append(fit)
            if fit.loss < best.loss - MARGIN:
                best, svm, recipe = fit, other_svm, other
        plain = blend(fits)
        if guesser:
            return (yield from self._with_guesses(plain, svm, recipe, left_out, guesser))
        return plain

    def _changes(self, problem: Problem) -> Iterator[dict[str, Any]]:
        yield from ({"emphasis": emphasis} for emphasis in emphases(problem)[1:])
        yield from ({"penalty": penalty} for penalty in OTHER_PENALTIES)

    def _with_guesses(
        self, plain: Fit, svm: Svm, recipe: Recipe, left_out: list[int], guesser: Guesser
    ) -> Job[Fit]:
        """Each fold guesses for itself, so its left-out rows still judge it fairly."""
        problem = guesser.problem
        left_out = left_out[: pick_guessing_folds(problem, self.clock.left)]
        fits = [NONE_LEFT_OUT, *left_out]
        before = calibrate(*guesser.labelled.unseen(svm, fits))[1] if left_out else None
        scores = guesser.first_scores(svm, recipe, len(fits))
        for share, view in guesser.turns(recipe):
            if not self.has_time(GUESS_UNTIL):
                break
            svm = problem.svm(view, fits, guesser.guess(scores, share))
            yield from self._solve(svm, ROUNDS_PER_FIT)
            scores = svm.scores[-len(scores) :]
        if not self.has_time(FIT_UNTIL):
            return plain
        svm = problem.svm(recipe, fits, guesser.guess(scores, BELIEVED[-1]))
        rounds = yield from self._solve(svm, 2 * ROUNDS_PER_FIT)
        fit = yield from self._judge(problem, recipe, left_out, svm, rounds)
        return plain if guesser.did_harm(before, fit.measure) else fit

    def _try(
        self, problem: Problem, recipe: Recipe, left_out: list[int], similar: Svm | None = None
    ) -> Job[tuple[Fit, Svm]]:
        svm = problem.svm(recipe, [NONE_LEFT_OUT, *left_out])
        if similar:
            svm.start_from(similar.shares)
        rounds = yield from self._solve(svm, MOST_ROUNDS)
        return (yield from self._judge(problem, recipe, left_out, svm, rounds)), svm

    def _solve(self, svm: Svm, most_rounds: int) -> Job[int]:
        rounds = 0
        for rounds, _ in enumerate(islice(svm.rounds(), most_rounds), 1):
            self.steps += 1
            if self._reports.due():
                yield self.report("cross-validation", self._done, rounds, svm.loss())
                self._reports.done()
            if not self.has_time(FIT_UNTIL):
                break
        self._done += (1 - self._done) / 4
        return rounds

    def _judge(
        self, problem: Problem, recipe: Recipe, left_out: list[int], svm: Svm, rounds: int
    ) -> Job[Fit]:
        weight, bias = problem.rows.weights(recipe.emphasis, svm.shares[:, : problem.width])
        unseen = problem.unseen(svm, [NONE_LEFT_OUT, *left_out])
        fit = Fit(weight, bias, svm.scores[:, : problem.width].clone(), *unseen, rounds)
        if measure := fit.measure:
            at = self.steps, self.clock.seconds, float(rounds), svm.loss()
            yield Checked("cross-validation", *at, None, measure.loss, measure.accuracy)
        return fit

    def report(self, stage: str, done: float, rounds: int = 0, loss: float = 0) -> Stepped:
        seconds = self.clock.seconds
        left = min(max(0, self.clock.left), seconds * (1 - done) / max(done, 0.01))
        return Stepped(stage, self.steps, done, seconds, left, rounds, loss, 0)
