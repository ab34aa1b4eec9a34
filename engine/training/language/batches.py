"""Cuts a token file into the rows of a batch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...corpus.tokens import TokenFile
from ..settings import Order

IGNORED = -100
# Segments grow longer in a huge corpus, so that their list stays small.
MOST_SEGMENTS = 500_000
# With its last document, a pack must still fit into one segment.
WINDOWS_PER_PACK = 7

Spans = np.ndarray
"""Rows of (first input, one past the last input). Each input's target is the token after it."""
Weigh = Callable[[Spans], np.ndarray]
"""Gives how often each span is read in an epoch."""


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
        self,
        tokens: TokenFile,
        spans: Spans,
        cut: Cut,
        seed: int,
        rank: int = 0,
        ranks: int = 1,
        weigh: Weigh | None = None,
    ) -> None:
        self.tokens, self.spans, self.cut, self.weigh = tokens, spans, cut, weigh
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
        left = (self.rows[:, 1] - self.rows[:, 0]).clip(0, len(batch.inputs))
        self.done += int(left.sum()) / self.epoch_tokens
        self.rows[:, 0] += len(batch.inputs)
        return batch

    def _begin_epoch(self, epoch: int) -> None:
        random = np.random.default_rng([self.seed, epoch])
        segments = cut_spans(self.spans, self.cut.segment, self.cut.stride, random)
        if self.weigh:
            segments = _repeat_by_weight(segments, self.weigh(segments), random)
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
    # In a packed row, the start of the next document is nothing to predict.
    wanted = (positions[:-1] < rows[:, 1]) & (ids[1:] != tokens.notes["start"])
    return Batch(ids[:-1], np.where(wanted, ids[1:], IGNORED), fresh)


def _repeat_by_weight(segments: Spans, weights: np.ndarray, random: np.random.Generator) -> Spans:
    """A weight of 2.3 gives two copies, and a third in three cases out of ten."""
    copies = np.floor(weights + random.random(len(segments))).astype(int)
    return segments.repeat(copies, axis=0) if copies.any() else segments


def pack(spans: Spans, window: int, weigh: Weigh | None) -> Spans:
    """Joins neighbouring short documents, whose rows would be mostly padding.

    A pack is a few windows long, so the model still often starts a document from the zero state.
    """
    first, last = spans.T
    short = last - first < 2 * window
    joins = short[1:] & short[:-1] & (first[1:] == last[:-1] + 1)
    joins &= np.diff(first // (WINDOWS_PER_PACK * window)) == 0
    if weigh:
        joins &= np.diff(weigh(spans)) == 0
    return np.stack([first[np.append(True, ~joins)], last[np.append(~joins, True)]], axis=1)


def cut_spans(
    spans: Spans, length: int, stride: int | None = None, random: np.random.Generator | None = None
) -> Spans:
    first, last = spans.T
    if stride:
        counts = _divide_up(np.maximum(0, last - first - length), stride) + 1
        origin = first
    else:
        stride = length = max(length, size_of(spans) // MOST_SEGMENTS)
        shift = random.integers(length, size=len(spans)) if random else 0
        origin = np.where(last - first > length, first - shift, first)
        counts = _divide_up(last - origin, length)
    span = np.repeat(np.arange(len(spans)), counts)
    number_in_span = np.arange(len(span)) - (counts.cumsum() - counts)[span]
    starts = origin[span] + stride * number_in_span
    return np.stack([np.maximum(starts, first[span]), np.minimum(starts + length, last[span])], 1)


def _divide_up(lengths: np.ndarray, by: int) -> np.ndarray:
    return (lengths + by - 1) // by


def size_of(spans: Spans) -> int:
    return int((spans[:, 1] - spans[:, 0]).sum())
