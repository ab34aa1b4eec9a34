"""The order in which a classifier's parts are fitted, and what of each goes into the model.

No stage can leave the model worse than it found it, wherever the time or the user ends it:

1. The n-grams start from nothing, and never do worse than that.
2. The net joins them only if the mix does better on the held-out rows, or with none of those, no
   worse on the training rows.
3. The n-grams are fitted again, on all rows, as a copy. It takes their place only once it has had
   as much training as they had.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import torch
from torch import Tensor

from ...models.record import Screen
from ...networks.classifier import ClassifierNetwork, NgramModel
from .. import clock
from ..machine import Machine
from ..stage import Measure, Outcome, Stage
from .calibration import BOTH, NET_ALONE, NGRAMS_ALONE, Mix, Shares, fit_mix, measure
from .evidence import Evidence
from .examples import Examples
from .plan import ClassifyPlan
from .rules import LEAST_STEPS
from .screen import pick_screen
from .stages import ClassifyStage, Lesson, NgramStage, RecurrentStage, log_prior, predict

# Of the time: at most this for counting n-grams.
COUNTING_SHARE = 0.35
# Of the rest: this for fitting them, or more for their first pass, which is worth the most.
NGRAM_SHARE, FIRST_PASS_SHARE = 0.25, 0.7
# What they usually take, where a checkpoint does not say.
USUAL_NGRAM_SHARE = 0.05
# The second fit has a tenth more rows, so this many times the first one's seconds are kept for it.
REFIT_RESERVE = 1.15
# A busy moment would then cut it short and waste it. So up to this many are kept, where that is
# within this share of the time that is left.
SAFE_RESERVE, SPARE_SHARE = 2.0, 0.12
# With time to spare, it may make this many times the first one's passes.
REFIT_ALLOWANCE = 1.3
# A tenth fewer steps cost less than the held-out rows bring.
REFIT_LEAST_STEPS = 0.9
# The last check, the same rows again to weigh the net, and a little to spare.
CLOSING_CHECKS = 2.2
# Two weights take more rounds to settle than one.
WEIGHING_BOTH = 1.5
# A table of the ratios saves a twentieth of each step. With many labels, most would go unread.
TABULATE_FROM_SECONDS, MOST_TABULATED_SCORES = 8, 200


class Course:
    def __init__(
        self,
        model: ClassifierNetwork,
        lesson: Lesson,
        all_rows: Examples,
        plan: ClassifyPlan,
        machine: Machine,
        seconds: float | None,
    ) -> None:
        self.model, self.lesson, self.all_rows = model, lesson, all_rows
        self.plan, self.machine, self.seconds = plan, machine, seconds or math.inf
        self._set_mix(torch.tensor(NGRAMS_ALONE if model.ngram else NET_ALONE), torch.zeros(1))
        self._net: RecurrentStage | None = None
        self._ngrams_lost = self._calibrated = False
        self.screen: Screen | None = None

    def stages(self) -> Iterator[Stage]:
        """Each is yielded once the one before it has its `outcome`."""
        model, lesson, machine = self.model, self.lesson, self.machine
        if model.ngram is None:
            yield self._net_stage(None)
            return
        counting = COUNTING_SHARE * self.seconds
        evidence = Evidence(lesson.record, self.all_rows, machine.device, counting)
        first = NgramStage(model.ngram, lesson, evidence.of_training_rows)
        if not lesson.hurried:
            first.share, first.first_pass_share = NGRAM_SHARE, FIRST_PASS_SHARE
        yield self._measuring(first)

        left = first.outcome.seconds_left if first.outcome else self.seconds
        took = first.outcome.step_seconds if first.outcome else USUAL_NGRAM_SHARE * self.seconds
        reserve = max(REFIT_RESERVE * took, min(SAFE_RESERVE * took, SPARE_SHARE * left))
        net = self._net_stage(evidence)
        refits = len(lesson.train) < len(self.all_rows) and 2 * reserve <= left
        if math.isfinite(left):
            net.reserve = self._weighing_seconds() + (reserve if refits else 0)
        net.optional = True
        if left >= TABULATE_FROM_SECONDS and lesson.record.scores <= MOST_TABULATED_SCORES:
            evidence.tabulate()
        yield net
        if refits:
            self._ngrams_lost = net.outcome is None
            yield from self._refit(evidence, first.outcome)

    def finish(self) -> Measure | None:
        """Weighs the parts, if that is still to do. Returns the result on the held-out rows."""
        self._calibrate()
        if self.lesson.valid is None or self._ngrams_lost:
            return None
        loss, accuracy = self.model.held_out.tolist()
        return Measure(loss, accuracy, len(self.lesson.valid))

    def _train_accuracy(self) -> float | None:
        """Of the whole model as it would be saved, where there are no held-out rows to go by."""
        model, record = self.model.eval(), self.lesson.record
        assert self.lesson.measured is not None
        return measure(*predict(self.lesson.measured, record, lambda _, x: model(x))).accuracy

    def _weighing_seconds(self) -> float:
        """Weighs the n-grams alone, to see how long weighing both parts will take."""
        started = clock.now()
        if self.lesson.valid:
            self._ngrams_alone  # noqa: B018 - It is kept for `_calibrate`.
        return WEIGHING_BOTH * (clock.now() - started)

    def _net_stage(self, evidence: Evidence | None) -> RecurrentStage:
        self._net = RecurrentStage(self.model, self.lesson, self.plan, evidence, self.machine)
        self._net.closing_checks = CLOSING_CHECKS
        return self._measuring(self._net)

    def _measuring[S: ClassifyStage](self, stage: S) -> S:
        if not stage.validates:
            stage.model_accuracy = self._train_accuracy
            stage.closing_checks += 1  # The saved model's own accuracy.
        return stage

    def _refit(self, evidence: Evidence, first: Outcome | None) -> Iterator[Stage]:
        assert self.model.ngram is not None
        self._calibrate()
        copy = NgramModel(self.lesson.record).to(self.machine.device)
        on_all_rows = replace(self.lesson, train=self.all_rows, valid=None, measured=None)
        refit = NgramStage(copy, on_all_rows, evidence.of_all_rows)
        refit.touch_up = True
        if first:
            # Much more training would make it surer than the mix was weighed for.
            refit.epochs = min(refit.epochs, REFIT_ALLOWANCE * first.epochs)
        if self._ngrams_lost:
            # rnnchat 0.1 refitted in place, so its run has no n-grams until this is done.
            refit.share = math.inf
        yield refit

        assert refit.outcome is not None
        as_much = first is not None and refit.outcome.steps >= REFIT_LEAST_STEPS * first.steps
        if as_much or refit.outcome.epochs >= refit.epochs:
            self.model.ngram.load_state_dict(copy.state_dict())
            self._ngrams_lost = False

    def _calibrate(self) -> None:
        model, valid, net = self.model.eval(), self.lesson.valid, self._net
        if self._calibrated:
            return
        self._calibrated = True
        if self._ngrams_lost and model.held_out.isfinite().all():
            return  # Its checkpoint has the weights, but no longer the n-grams that they came from.
        if valid is None:
            self._set_mix(torch.tensor(self._unchecked_shares()), torch.zeros(1))
            return
        mixes = [self._ngrams_alone] if model.ngram else []
        logits = None
        if net and net.outcome:
            logits, labels = self._net_logits(valid)
            ngrams = self._ngram_logits[0] if model.ngram else torch.zeros_like(logits)
            mixes.append(fit_mix(logits, ngrams, labels, BOTH if model.ngram else NET_ALONE))
        weights, bias, result = min(mixes, key=lambda mix: mix.measure.loss)
        self._set_mix(weights, bias)
        if model.ngram:
            result = self._screen(logits)
        model.held_out.copy_(torch.tensor([result.loss, result.accuracy]))

    def _screen(self, net_logits: Tensor | None) -> Measure:
        """Picks `screen`, and measures the model with it."""
        prior = log_prior(self.lesson.train, self.lesson.record)
        (logits, labels), (weights, bias, _) = self._ngram_logits, self._ngrams_alone
        alone = Screen(weight=weights[1].item(), bias=(bias + weights[1] * prior).tolist())
        scores, (net_share, ngram_share) = logits - prior, self.model.mix.tolist()
        together = ngram_share * scores + self.model.mix_bias.cpu()
        if net_logits is not None:
            together += net_share * net_logits
        self.screen, result = pick_screen(alone, scores, together, labels)
        return result

    def _unchecked_shares(self) -> Shares:
        """Training rows cannot weigh the parts, but they do show a net that spoils answers."""
        net, rows = self._net, self.lesson.measured
        if self.model.ngram is None:
            return NET_ALONE
        if net is None or net.outcome is None or rows is None:
            return NGRAMS_ALONE
        if net.outcome.epochs < net.epochs and net.outcome.steps < LEAST_STEPS:
            return NGRAMS_ALONE
        ngrams, labels = self._ngram_logits
        together = (self._net_logits(rows)[0] + ngrams).argmax(dim=1) == labels
        alone = ngrams.argmax(dim=1) == labels
        return BOTH if together.sum() >= alone.sum() else NGRAMS_ALONE

    def _set_mix(self, weights: Tensor, bias: Tensor) -> None:
        """The n-grams are fitted on top of the labels' frequencies, so those come with them."""
        prior = log_prior(self.lesson.train, self.lesson.record)
        self.model.mix.copy_(weights)
        self.model.mix_bias.copy_(bias + weights[1] * prior)

    @cached_property
    def _ngrams_alone(self) -> Mix:
        logits, labels = self._ngram_logits
        return fit_mix(torch.zeros_like(logits), logits, labels, NGRAMS_ALONE)

    @cached_property
    def _ngram_logits(self) -> tuple[Tensor, Tensor]:
        """Of the first fit, on the measured rows, and their true labels."""
        ngram, lesson = self.model.ngram, self.lesson
        assert ngram is not None and lesson.measured is not None
        ngram.eval()
        scores, labels = predict(lesson.measured, lesson.record, lambda _, x: ngram(x))
        return scores + log_prior(lesson.train, lesson.record), labels

    def _net_logits(self, rows: Examples) -> tuple[Tensor, Tensor]:
        with self.machine.autocast():
            return predict(rows, self.lesson.record, lambda _, x: self.model.recurrent_logits(x))
