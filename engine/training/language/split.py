"""Which of a corpus's tokens are trained on, and which validated on."""

from typing import NamedTuple

import numpy as np

from ....plugins import UserError
from ...corpus.tokens import TokenFile
from ...models.record import Special
from ..settings import DEFAULT_SECONDS, TrainSettings
from .batches import Spans, cut_spans, size_of
from .repeats import keep_apart

# A smaller text cannot spare enough to measure on, and is simply fitted.
HOLDOUT_FROM_TOKENS = 3_000
HELD_OUT_SHARE = 0.05
# Each check reads all of it, so a short run can afford less.
LEAST_AFFORDED, AFFORDED_PER_SECOND, MOST_HELD_OUT = 3_000, 600, 16_000
# The same for --valid, which costs no training text and so may be larger.
VALIDATED_PER_SECOND, MOST_VALIDATED = 2_000, 200_000
# Enough blocks to cover the whole text, each long enough that its cold start matters little.
BLOCKS, SHORTEST_BLOCK, LONGEST_BLOCK, VALID_BLOCK = 16, 64, 512, 1024


class HeldOut(NamedTuple):
    tokens: TokenFile
    spans: Spans


def split_corpus(
    tokens: TokenFile,
    valid: TokenFile | None,
    special: Special,
    ends: bool,
    settings: TrainSettings,
) -> tuple[Spans, HeldOut | None]:
    spans = document_spans(tokens, ends)
    if not size_of(spans):
        raise UserError("The tokenizer kept nothing of this text. Try --tokenizer char.")
    if valid is not None:
        return spans, _part_of(valid, ends, settings.seconds)
    wanted = pick_held_out(size_of(spans), settings)
    block = int(np.clip(wanted // BLOCKS, SHORTEST_BLOCK, LONGEST_BLOCK))
    if not wanted or len(cut_spans(spans, block)) < 2:
        return spans, None
    assert special.end is not None
    train, held = keep_apart(tokens, *hold_out(spans, wanted, block), special.end)
    return train, HeldOut(tokens, held) if len(held) else None


def pick_held_out(tokens: int, settings: TrainSettings) -> int:
    if settings.holdout is not None:
        return int(settings.holdout * tokens)
    if tokens < HOLDOUT_FROM_TOKENS:
        return 0
    afforded = LEAST_AFFORDED + AFFORDED_PER_SECOND * (settings.seconds or DEFAULT_SECONDS)
    return int(min(HELD_OUT_SHARE * tokens, afforded, MOST_HELD_OUT))


def _part_of(valid: TokenFile, ends: bool, seconds: float | None) -> HeldOut | None:
    spans, most = document_spans(valid, ends), MOST_VALIDATED
    if seconds is not None:
        most = min(most, int(VALIDATED_PER_SECOND * seconds))
    if size_of(spans) > most and len(cut_spans(spans, VALID_BLOCK)) > 1:
        _, spans = hold_out(spans, most, VALID_BLOCK)
    return HeldOut(valid, spans) if len(spans) else None


def document_spans(tokens: TokenFile, ends: bool) -> Spans:
    """Without `ends`, the end token is never a target."""
    spans = np.stack([tokens.bounds[:-1], tokens.bounds[1:] - (1 if ends else 2)], axis=1)
    return spans[spans[:, 1] > spans[:, 0]]


def hold_out(spans: Spans, wanted: int, block: int) -> tuple[Spans, Spans]:
    """Spans to train on, and about `wanted` tokens to validate on, from evenly spread places."""
    blocks = cut_spans(spans, block)
    count = min(len(blocks) - 1, max(1, round(len(blocks) * wanted / size_of(spans))))
    held = np.zeros(len(blocks), bool)
    held[((np.arange(count) + 0.5) * len(blocks) / max(1, count)).astype(int)] = True
    kept = blocks[~held]
    joins_previous = np.concatenate([[False], kept[1:, 0] == kept[:-1, 1]])
    joins_next = np.roll(joins_previous, -1)
    return np.stack([kept[~joins_previous, 0], kept[~joins_next, 1]], axis=1), blocks[held]
