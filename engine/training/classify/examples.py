"""Labelled rows of a token file: their folds, and their batches."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ....plugins import Ids
from ...corpus.spool import Spool
from ...corpus.tokens import TokenFile
from ...models.features import Features
from ...models.record import Record

FOLDS = 10
HELD_OUT = -1
LONGEST_ROW = 2048
TOKENS_PER_PASS = 30_000


@dataclass(frozen=True)
class Examples:
    tokens: TokenFile
    rows: Ids
    """Document numbers."""
    labels: Ids
    folds: Ids

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: np.ndarray) -> "Examples":
        picked = {name: getattr(self, name)[which] for name in ("rows", "labels", "folds")}
        return replace(self, **picked)

    @property
    def lengths(self) -> Ids:
        bounds = self.tokens.bounds
        return np.minimum(bounds[self.rows + 1] - bounds[self.rows], LONGEST_ROW)

    def features(self, record: Record) -> Features:
        starts, ends = self.tokens.bounds[self.rows, None], self.tokens.bounds[self.rows + 1, None]
        positions = np.minimum(starts + np.arange(self.lengths.max()), ends - 1)
        return Features.of(self.tokens.take(positions), record)

    def by_length(self) -> Iterator["Examples"]:
        """All of them, in large batches."""
        order = np.argsort(self.lengths, kind="stable")
        cuts = np.flatnonzero(np.diff(self.lengths[order].cumsum() // TOKENS_PER_PASS)) + 1
        return (self[part] for part in np.split(order, cuts))

    def shuffled(self, size: int, random: np.random.Generator) -> list[np.ndarray]:
        """Batches of rows of about one length, in random order."""
        order = np.argsort(self.lengths * random.uniform(0.9, 1.1, len(self)))
        batches = np.array_split(order, -(-len(self) // size))
        return [batches[at] for at in random.permutation(len(batches))]


def read_labels(corpus: Spool) -> tuple[list[str], Ids, Ids]:
    """The labels met, each document's place among them, and the first document with its text."""
    places: dict[str, int] = {}
    labels, digests = [], []
    for block in corpus:
        starts = [(text, str(label)) for text, label, continues in block if not continues]
        labels.append(np.array([places.setdefault(name, len(places)) for _, name in starts], int))
        keys = (" ".join(text.lower().split()).encode() for text, _ in starts)
        hashed = b"".join(hashlib.blake2b(key, digest_size=8).digest() for key in keys)
        digests.append(np.frombuffer(hashed, np.int64))
    _, first, group = np.unique(np.concatenate(digests), return_index=True, return_inverse=True)
    return list(places), np.concatenate(labels), first[group]


def assign_folds(labels: Ids, originals: Ids, holdout: float) -> Ids:
    """A fold for each row, or `HELD_OUT`, with every label in each.

    Neighbouring rows often share a subject, such as one film, which would make a fold too easy to
    predict from the others. So rows stay together in runs, and duplicates go with their original.
    """
    folds = np.zeros(len(labels), np.int64)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        runs = np.arange(len(rows)) // np.clip(len(rows) // 100, 1, 100)
        held = np.floor((runs + 1) * holdout + 1e-9) > np.floor(runs * holdout + 1e-9)
        folds[rows] = np.where(held, HELD_OUT, (runs - np.floor(runs * holdout)) % FOLDS)
    folds = folds[originals]
    for label in np.setdiff1d(labels, labels[folds != HELD_OUT]):
        folds[np.isin(originals, originals[labels == label])] = 0
    return folds
