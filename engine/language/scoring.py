"""How likely a model finds each token of a text."""

import math
from dataclasses import dataclass

import numpy as np

from ...plugins import Event, Logits, UserError
from .core import Bookmark, Core
from .search import Prediction


@dataclass(frozen=True)
class TokenScore:
    text: str
    log_probability: float
    probability: float
    unknown: bool
    alternatives: list[Prediction]
    """The likeliest tokens in its place."""


@dataclass(frozen=True)
class Score(Event):
    """Natural logarithms throughout. The end of the text is not scored."""

    log_probability: float
    bits_per_char: float
    tokens: list[TokenScore]


def score(core: Core, text: str, bookmark: Bookmark | None, alternatives: int) -> Score:
    bookmark = bookmark or core.beginning
    tokens = core.tokenizer.split(text)
    if core.record.special.unknown is None:
        tokens = [token for token in tokens if token in core.vocabulary.index]
    if not tokens:
        raise UserError("There is nothing to score. Give some text that the model can read.")
    ids = core.vocabulary.ids_of(tokens)
    previous = [bookmark.last_text, *tokens]
    decoder = core.tokenizer.decoder()
    if bookmark.last_text:
        decoder.push(bookmark.last_text)
        decoder.flush()
    pieces = list(map(decoder.push, tokens))
    pieces[-1] += decoder.flush()

    scores: list[TokenScore] = []
    inputs = np.concatenate([[bookmark.last], ids[:-1]])[:, None]
    for logits, _ in core.run_in_chunks(inputs, bookmark.state):
        for row in logits[:, 0] - log_normalizer(logits):
            at = len(scores)
            log_probability = float(row[ids[at]])
            scores.append(
                TokenScore(
                    pieces[at],
                    log_probability,
                    math.exp(log_probability),
                    bool(ids[at] == core.record.special.unknown),
                    likeliest_tokens(core, row, previous[at], alternatives),
                )
            )
    total = math.fsum(token.log_probability for token in scores)
    return Score(total, -total / math.log(2) / len(text), scores)


def next_tokens(core: Core, bookmark: Bookmark, k: int) -> list[Prediction]:
    logits, _ = core.runtime.run(np.array([[bookmark.last]]), bookmark.state)
    return likeliest_tokens(
        core, logits[0, 0] - log_normalizer(logits[0, 0]), bookmark.last_text, k
    )


def likeliest_tokens(core: Core, logs: Logits, previous: str, k: int) -> list[Prediction]:
    """Special tokens keep their share of the probability, but are not listed."""
    if not k:
        return []
    texts = core.pieces_after(previous).texts
    count = min(len(logs), k + len(core.record.special.ids))
    best = np.argpartition(logs, -count)[-count:]
    ranked = best[np.argsort(-logs[best], kind="stable")].tolist()
    return [Prediction(texts[id], math.exp(logs[id])) for id in ranked if texts[id]][:k]


def log_normalizer(logits: Logits) -> Logits:
    """What to subtract from logits to get log probabilities."""
    peak = logits.max(axis=-1)
    shifted = logits - peak[..., None]
    return peak + np.log(np.exp(shifted, out=shifted).sum(axis=-1))
