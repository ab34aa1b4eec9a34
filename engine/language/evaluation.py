"""A language model's loss on a corpus."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...plugins import Document, Event, Ids, Progress, UserError
from ...plugins.events import Job
from .core import Core
from .scoring import log_normalizer

TOKENS_PER_GROUP = 2_000_000
RUNS_PER_BATCH = 64
PADDING = -1


@dataclass(frozen=True)
class Evaluation(Event):
    loss: float
    """Nats per token."""
    perplexity: float
    bits_per_char: float
    tokens: int
    unknown: int
    characters: int
    documents: int


def evaluate(core: Core, found: Iterable[Document | Event], window: int | None) -> Job[Evaluation]:
    special = core.record.special
    opening = np.array([] if special.start is None else [special.start], np.int64)
    closing = np.array([special.end] if core.record.ends else [], np.int64)
    nats = 0.0
    tokens = unknown = characters = documents = waiting = 0
    runs: list[Ids] = []
    for document in found:
        if not isinstance(document, Document):
            yield document
            continue
        split = core.vocabulary.split(document.text)
        ids = np.concatenate([opening, core.vocabulary.ids_of(split), closing])
        inputs = max(0, len(ids) - 1)
        step = window or max(1, inputs)
        runs += [ids[at : at + step + 1] for at in range(0, inputs, step)]
        tokens += inputs
        waiting += inputs
        unknown += len(core.vocabulary.unknown(split))
        characters += len(document.text)
        documents += 1
        if waiting >= TOKENS_PER_GROUP:
            nats += yield from _loss(core, runs, tokens)
            runs, waiting = [], 0
    if not tokens:
        raise UserError("The model can read nothing of this corpus. Give text like its own.")
    nats += yield from _loss(core, runs, tokens)
    loss = nats / tokens
    bits_per_char = nats / math.log(2) / characters
    perplexity = math.exp(min(loss, 700))
    return Evaluation(loss, perplexity, bits_per_char, tokens, unknown, characters, documents)


def _loss(core: Core, runs: list[Ids], tokens_read: int) -> Job[float]:
    """The summed loss of runs that each start from the zero state, batched by length."""
    nats = 0.0
    left = sum(len(run) - 1 for run in runs)
    runs = sorted(runs, key=len)
    while runs:
        # A run under half as long as its batch would be mostly padding.
        batch = [run for run in runs[-RUNS_PER_BATCH:] if 2 * len(run) >= len(runs[-1])]
        del runs[-len(batch) :]
        grid = np.full((len(batch[-1]), len(batch)), PADDING)
        for column, run in enumerate(batch):
            grid[: len(run), column] = run
        remaining = grid[1:]
        state = core.runtime.zero_state(len(batch))
        for logits, _ in core.run_in_chunks(grid[:-1].clip(min=0), state):
            targets, remaining = remaining[: len(logits)], remaining[len(logits) :]
            chosen = np.take_along_axis(logits, targets[..., None], axis=-1)[..., 0]
            losses = (log_normalizer(logits) - chosen)[targets != PADDING]
            nats += float(losses.sum(dtype=np.float64))
            left -= len(losses)
            yield Progress("Evaluating", 1 - left / tokens_read)
    return nats
