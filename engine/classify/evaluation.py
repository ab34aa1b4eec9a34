"""How well a classifier does on a labelled corpus."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...plugins import Document, Event, Progress
from ...plugins.events import Job
from ..corpus.labels import labelled, match_labels
from ..corpus.reader import in_groups

MISTAKES = 5
CONFIDENCE_BINS = 15


@dataclass(frozen=True)
class LabelFigures:
    precision: float | None
    recall: float | None
    count: int


@dataclass(frozen=True)
class Mistake:
    text: str
    label: str
    predicted: str
    probability: float


@dataclass(frozen=True)
class ClassifierEvaluation(Event):
    accuracy: float
    """Of the likeliest label, on every row."""
    majority_baseline: float
    count: int
    loss: float
    calibration_error: float
    labels: dict[str, LabelFigures]
    confusion: list[list[int]]
    """Rows are true labels and columns predicted ones, in the order of `labels`."""
    mistakes: list[Mistake]
    """The most confident."""


def evaluate(
    labels: list[str],
    probabilities: Callable[[Sequence[str]], np.ndarray],
    found: Iterable[Document | Event],
) -> Job[ClassifierEvaluation]:
    confusion = np.zeros((len(labels), len(labels)), np.int64)
    overconfidence = np.zeros(CONFIDENCE_BINS)
    mistakes: list[Mistake] = []
    nats = 0.0
    for group in in_groups(labelled(found)):
        if not isinstance(group, list):
            yield group
            continue
        places = match_labels((str(row.label) for row in group), labels)
        truth = np.array([places[str(row.label)] for row in group])
        chances = probabilities([row.text for row in group])
        predicted, confidence = chances.argmax(axis=1), chances.max(axis=1)
        np.add.at(confusion, (truth, predicted), 1)
        bins = np.minimum(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
        np.add.at(overconfidence, bins, confidence - (predicted == truth))
        nats -= float(np.log(chances[np.arange(len(truth)), truth] + 1e-12).sum())
        mistakes += [
            Mistake(group[at].text, labels[truth[at]], labels[predicted[at]], float(confidence[at]))
            for at in np.flatnonzero(predicted != truth)
        ]
        mistakes = heapq.nlargest(MISTAKES, mistakes, key=lambda mistake: mistake.probability)
        yield Progress(f"Evaluating: {confusion.sum():,} rows")

    count, right = int(confusion.sum()), confusion.diagonal().tolist()
    true, said = confusion.sum(axis=1).tolist(), confusion.sum(axis=0).tolist()
    figures = {
        label: LabelFigures(_share(right[at], said[at]), _share(right[at], true[at]), true[at])
        for at, label in enumerate(labels)
    }
    return ClassifierEvaluation(
        accuracy=sum(right) / count,
        majority_baseline=max(true) / count,
        count=count,
        loss=nats / count,
        calibration_error=float(np.abs(overconfidence).sum()) / count,
        labels=figures,
        confusion=confusion.tolist(),
        mistakes=mistakes,
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
