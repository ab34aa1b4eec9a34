"""Cuts a token file into the rows of a batch."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...corpus.tokens import TokenFile
from ..settings import Order

IGNORED = -100
MOST_SEGMENTS = 500_000

Spans = np.ndarray
"""Rows of (first input, one past the last input). Each input's target is the token after it."""


@dataclass(frozen=True)
class Batch:
    inputs: np.ndarray
    """`[time, rows]`, as are the targets."""
    targets: np.ndarray
    fresh: np.ndarray
    """The rows that start from the zero state."""


@dataclass(frozen=True)
class Cut:
    """How an epoch is cut into segments, each of which starts from a fresh state."""

    rows: int
    window: int
    segment: int
    stride: int | None = None
    """Segments start this far apart. Without it they lie end to end, from a random offset."""
    order: Order = "shuffled"


class Batches:
    """Each row works through a segment window by window, carrying its state, then takes the next.

    An epoch's segments depend only on the seed and its number, so a place in the data is small.
    """

    def __init__(
        self, tokens: TokenFile, spans: Spans, cut: Cut, seed: int, rank: int = 0, ranks: int = 1
    ) -> None:
        self.tokens, self.spans, self.cut = tokens, spans, cut
        self.seed, self.rank, self.ranks = seed, rank, ranks
        self._begin_epoch(0)
        self.rows: Spans = np.zeros((min(cut.rows, len(self.segments)), 2), np.int64)
        self.done = 0.0
        """Epochs."""

    def __next__(self) -> Batch:
        fresh = self.rows[:, 0] >= self.rows[:, 1]
        for row in np.flatnonzero(fresh):
            if self.taken == len(self.segments):
                if row and self.cut.order == "sorted":
                    break  # The longest documents do not share a batch with the shortest.
                self._begin_epoch(self.epoch + 1)
            self.rows[row] = self.segments[self.taken]
            self.taken += 1
        batch = read_rows(self.tokens, self.rows, self.cut.window, fresh)
        self.rows[:, 0] += len(batch.inputs)
        self.done += np.count_nonzero(batch.targets != IGNORED) / self.epoch_tokens
        return batch

    def _begin_epoch(self, epoch: int) -> None:
        random = np.random.default_rng([self.seed, epoch])
        segments = cut_spans(self.spans, self.cut.segment, self.cut.stride, random)
        if self.cut.order == "sorted":
            segments = segments[np.argsort(segments[:, 1] - segments[:, 0], kind="stable")]
        else:
            segments = segments[random.permutation(len(segments))]
        self.segments = segments[self.rank % len(segments) :: self.ranks]
        self.epoch, self.taken = epoch, 0
        self.epoch_tokens = size_of(self.segments)

    def state(self) -> dict[str, Any]:
        place = {"epoch": self.epoch, "taken": self.taken, "done": float(self.done)}
        return place | {"rows": self.rows.tolist()}

    def restore(self, state: dict[str, Any]) -> None:
        self._begin_epoch(state["epoch"])
        self.taken, self.done = min(state["taken"], len(self.segments)), state["done"]
        if self.rank == 0 and len(state["rows"]) == len(self.rows):
            self.rows = np.array(state["rows"])


def read_rows(tokens: TokenFile, rows: Spans, window: int, fresh: np.ndarray) -> Batch:
    steps = min(window, int((rows[:, 1] - rows[:, 0]).max()))
    positions = rows[:, 0] + np.arange(steps + 1)[:, None]
    ids = tokens.take(positions)
    return Batch(ids[:-1], np.where(positions[:-1] < rows[:, 1], ids[1:], IGNORED), fresh)


def cut_spans(
    spans: Spans, length: int, stride: int | None = None, random: np.random.Generator | None = None
) -> Spans:
    first, last = spans.T
    if stride:
        counts = -(-np.maximum(0, last - first - length) // stride) + 1
        origin = first
    else:
        stride = length = max(length, size_of(spans) // MOST_SEGMENTS)
        shift = random.integers(length, size=len(spans)) if random else 0
        origin = first - shift * (last - first > length)
        counts = -(-(last - origin) // length)
    span = np.repeat(np.arange(len(spans)), counts)
    starts = origin[span] + stride * (np.arange(len(span)) - (counts.cumsum() - counts)[span])
    return np.stack([np.maximum(starts, first[span]), np.minimum(starts + length, last[span])], 1)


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


def size_of(spans: Spans) -> int:
    return int((spans[:, 1] - spans[:, 0]).sum())
