"""Which rows are held out, and the folds of the others."""

import numpy as np

from ....plugins import Ids

FOLDS = 10
HELD_OUT = -1
# Under this, a tenth of the rows would measure nothing, and be missed in training.
HOLDOUT_FROM_ROWS = 100
USUAL_HOLDOUT = 0.1
# These measure an accuracy to within a point.
MOST_HELD_OUT = 5_000
LEAST_HELD_OUT_TEXTS = 3
# Runs grow with a label's rows, so that it has at least a hundred, of at most a hundred rows.
LEAST_RUNS = LONGEST_RUN = 100


def pick_holdout(rows: int) -> float:
    """The share of the rows to validate on."""
    return min(USUAL_HOLDOUT, MOST_HELD_OUT / rows) if rows >= HOLDOUT_FROM_ROWS else 0.0


def assign_folds(labels: Ids, originals: Ids, holdout: float, first_rules: bool = False) -> Ids:
    """A fold for each row, or `HELD_OUT`. Every label keeps rows to learn from.

    Neighbouring rows often share a subject, such as one film, which would make a fold too easy to
    predict from the others. So rows stay together in runs, and duplicates go with their original.
    """
    runs = _number_runs(labels, across_labels=not first_rules)
    held_before = np.floor(runs * holdout + 1e-9)
    held = (np.floor((runs + 1) * holdout + 1e-9) > held_before)[originals]
    if not first_rules:
        held &= _can_stand_for_new_rows(originals, held, holdout)
    in_turn = (runs - np.floor(runs * holdout)).astype(np.int64) % FOLDS
    folds = np.where(held, HELD_OUT, in_turn[originals])
    for label in np.setdiff1d(labels, labels[~held]):
        folds[np.isin(originals, originals[labels == label])] = 0
    return folds


def _number_runs(labels: Ids, across_labels: bool) -> Ids:
    """Counting on from label to label gives those with a few rows their turn to be held out."""
    runs, first = np.zeros(len(labels), np.int64), 0
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        length = np.clip(len(rows) // LEAST_RUNS, 1, LONGEST_RUN)
        runs[rows] = first + np.arange(len(rows)) // length
        if across_labels:
            first = runs[rows[-1]] + 1
    return runs


def _can_stand_for_new_rows(originals: Ids, held: np.ndarray, holdout: float) -> np.ndarray:
    """One or two much repeated texts must not decide the measure, nor be missing in training."""
    copies = np.bincount(originals)[originals]
    modest = copies <= max(1, holdout * len(originals) / LEAST_HELD_OUT_TEXTS)
    if len(np.unique(originals[held & modest])) < LEAST_HELD_OUT_TEXTS:
        return copies == 1
    return modest
