"""A language model's plan, put together from the rules of `sizing` and `rules`."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from ...models.record import Architecture
from ..machine import Machine
from ..optimizers import Recipe
from ..settings import TrainSettings
from ..setup import Plan
from . import rules
from .batches import Cut, Spans, size_of
from .sizing import Sizing

# A row carries its state this far before it starts again from zeros.
WINDOWS_PER_SEGMENT = 10
# A smaller corpus is read many times over anyway, so its padding costs nothing that matters.
PACKED_FROM_TOKENS = 2_000_000
# Trained weights need only a nudge.
TUNING_RATE_SHARE = 0.25
# At the full rate, borrowed embeddings would be overwritten before the layers learn to use them.
BORROWED_RATE_SHARE = 0.25


@dataclass(frozen=True)
class LanguagePlan(Plan):
    tied: bool
    softmax: Literal["full", "sampled"]
    window: int
    stride: int | None
    context: int | None
    packs: bool = False
    """Whether short documents share a row."""
    embedding_share: float = 1.0
    """The embeddings' share of the learning rate."""

    @property
    def architecture(self) -> Architecture:
        return Architecture(
            **{k: v for k, v in vars(self).items() if k in Architecture.model_fields}
        )

    @property
    def recipe(self) -> Recipe:
        return replace(super().recipe, embedding_share=self.embedding_share)

    @property
    def cut(self) -> Cut:
        carries = not self.stride and not self.context
        segment = self.window * WINDOWS_PER_SEGMENT if carries else self.window
        return Cut(self.batch_size, self.window, segment, self.stride, self.order)


def pick_plan(
    settings: TrainSettings, spans: Spans, held_out: int, vocabulary: int, machine: Machine
) -> LanguagePlan:
    """`held_out` counts the tokens to validate on. With none, the aim is to recite the text."""
    tokens, validates, timed = size_of(spans), held_out > 0, settings.seconds is not None
    work = math.inf
    if settings.seconds is not None:
        work = settings.seconds * machine.speed(settings.cell or "lstm")

    sizing = Sizing(settings, tokens, vocabulary, validates, machine.cuda, work)
    layers = sizing.pick_layers()
    width = sizing.pick_width(layers)
    most_tokens = tokens * (settings.epochs or rules.MOST_EPOCHS)
    seen = min(sizing.affordable_tokens(width, layers), most_tokens)
    passes = seen / tokens

    window = settings.window or settings.context or rules.pick_window(spans[:, 1] - spans[:, 0])
    in_plain_rows = not (settings.stride or settings.context or settings.order == "sorted")
    packs = tokens >= PACKED_FROM_TOKENS and in_plain_rows
    row_tokens = machine.ranks * (window if packs else min(window, tokens / len(spans)))
    step_tokens = rules.pick_step_tokens(seen, sizing.samples_softmax, machine.cuda)
    rows = settings.batch_size or rules.pick_rows(step_tokens, row_tokens)
    epoch_steps = max(1, tokens / (rows * row_tokens))
    epochs = settings.epochs or rules.pick_epochs(epoch_steps, validates)

    optimizer = settings.optimizer or "soap"
    rate = rules.pick_rate(optimizer, sizing.cell, width * layers)
    rate = settings.lr or (rate * TUNING_RATE_SHARE if settings.from_ else rate)
    dropout = weight_decay = 0.0
    if settings.dropout is not None:
        dropout = settings.dropout
    elif validates:
        weights = sizing.recurrent_weights(width, layers)
        dropout = rules.pick_dropout(passes, weights, tokens, vocabulary if sizing.tied else 0)
    if validates and optimizer in ("soap", "adamw") and not settings.from_:
        weight_decay = rules.pick_weight_decay(rate, passes, epoch_steps, sizing.tied)

    return LanguagePlan.of(
        settings,
        cell=sizing.cell,
        hidden=width,
        layers=layers,
        embedding_size=sizing.pick_embedding(width),
        tied=sizing.tied,
        softmax="sampled" if sizing.samples_softmax else "full",
        dropout=round(dropout, 3),
        token_dropout=round(rules.pick_token_dropout(dropout), 3),
        optimizer=optimizer,
        lr=rate,
        embedding_share=BORROWED_RATE_SHARE if settings.embeddings else 1.0,
        weight_decay=round(weight_decay, 4),
        schedule="decay",
        batch_size=rows,
        window=window,
        packs=packs,
        stride=None,
        context=None,
        order="shuffled",
        epochs=epochs,
        checks=rules.pick_checks(timed, epochs, seen, held_out),
    )
