"""A language model's loss on a corpus."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

import numpy as np

from ...plugins import Document, Event, Ids, Progress, UserError
from ...plugins.events import Job
from ..system.jobs import finish
from .core import Core
from .keystrokes import MOST_CHARACTERS, measure_typing
from .prediction import Predictor
from .scoring import run_log_probabilities
from .spelling import Extras
from .token_memory import remember

TOKENS_PER_GROUP = 2_000_000
RUNS_PER_BATCH = 64
LARGEST_EXPONENT = 700


@dataclass(frozen=True)
class Evaluation(Event):
    bits_per_char: float
    """Of the whole text, `spelling_bits` included, so that it compares between tokenizers."""
    loss: float
    """Nats per token."""
    perplexity: float
    tokens: int
    unknown: int
    characters: int
    documents: int
    spelling_bits: float
    """For unknown tokens, and for whatever the tokenizer drops or lowers."""
    memory: bool
    top1: float | None = None
    top3: float | None = None
    keystrokes_saved: float | None = None
    words: int | None = None
    """How many the last three were measured on."""


def evaluate(
    core: Core, found: Iterable[Document | Event], window: int | None, memory: bool, typing: bool
) -> Job[Evaluation]:
    extras = Extras(core.speller)
    nats = spelling_bits = 0.0
    tokens = unknown = characters = documents = waiting = 0
    runs: list[Ids] = []
    to_type: list[str] = []
    for document in found:
        if not isinstance(document, Document):
            yield document
            continue
        split = core.vocabulary.split(document.text)
        ids = _as_document(core, split)
        inputs = max(0, len(ids) - 1)
        step = window or max(1, inputs)
        runs += [ids[at : at + step + 1] for at in range(0, inputs, step)]
        if typing and characters < MOST_CHARACTERS:
            to_type.append(core.prepare(document.text[: MOST_CHARACTERS - characters]))
        tokens += inputs
        waiting += inputs
        unknown += len(core.vocabulary.unknown(split))
        spelling_bits += extras.bits(document.text, split)
        characters += len(document.text)
        documents += 1
        if waiting >= TOKENS_PER_GROUP:
            nats += sum((yield from _losses(core, runs, tokens, characters, memory)))
            runs, waiting = [], 0
    if not tokens:
        raise UserError("The model can read nothing of this corpus. Give text like its own.")
    nats += sum((yield from _losses(core, runs, tokens, characters, memory)))
    evaluation = Evaluation(
        bits_per_char=(nats / math.log(2) + spelling_bits) / characters,
        loss=nats / tokens,
        perplexity=math.exp(min(nats / tokens, LARGEST_EXPONENT)),
        tokens=tokens,
        unknown=unknown,
        characters=characters,
        documents=documents,
        spelling_bits=spelling_bits,
        memory=memory,
    )
    if not typing:
        return evaluation
    typed = yield from measure_typing(Predictor(core), to_type, memory)
    return replace(evaluation, **asdict(typed))


def bits_of_each(core: Core, texts: list[str]) -> np.ndarray:
    """As `evaluate` counts them. Side by side, short texts take far less time than one by one."""
    splits, extras = list(map(core.vocabulary.split, texts)), Extras(core.speller)
    runs = [_as_document(core, split) for split in splits]
    nats = finish(_losses(core, runs, sum(map(len, runs)), sum(map(len, texts)), memory=False))
    spelling = [extras.bits(text, split) for text, split in zip(texts, splits, strict=True)]
    return np.array(nats) / math.log(2) + spelling


def _as_document(core: Core, split: list[str]) -> Ids:
    special = core.record.special
    opening = np.array([] if special.start is None else [special.start], np.int64)
    closing = np.array([special.end] if core.record.ends else [], np.int64)
    return np.concatenate([opening, core.vocabulary.ids_of(split), closing])


def _losses(
    core: Core, runs: list[Ids], tokens: int, characters: int, memory: bool
) -> Job[list[float]]:
    """The summed loss of each run. They start from the zero state, and are batched by length.

    `tokens` and `characters` count all that has been read so far.
    """
    nats = [0.0] * len(runs)
    left = sum(len(run) - 1 for run in runs)
    waiting = sorted(range(len(runs)), key=lambda at: len(runs[at]))
    while waiting and (longest := len(runs[waiting[-1]])) > 1:
        # A run under half as long as its batch would be mostly padding.
        places = [at for at in waiting[-RUNS_PER_BATCH:] if 2 * len(runs[at]) >= longest]
        del waiting[-len(places) :]
        batch = [runs[at] for at in places]
        chunks = []
        for chunk in run_log_probabilities(core, batch, core.runtime.zero_state(len(batch))):
            chunks.append(chunk)
            left -= np.count_nonzero(~np.isnan(chunk))
            yield Progress("Evaluating", 1 - float(left) / tokens)
        for at, run, column in zip(places, batch, np.concatenate(chunks).T, strict=True):
            logs = column[: len(run) - 1]
            logs = remember(logs, run, characters / tokens) if memory else logs
            nats[at] = -float(logs.sum(dtype=np.float64))
    return nats
