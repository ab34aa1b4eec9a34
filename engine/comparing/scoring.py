"""Measures models on the same texts, part by part, so that luck can be told from a difference."""

from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from ...plugins import Document
from ...plugins.cleaning import label_key
from ...plugins.events import Job
from ..classify import evaluation as of_classifier
from ..classify.model import Classifier
from ..language import evaluation as of_language
from ..loading.opening import AnyModel
from .split import cut_near

PARTS, MOST_CHARACTERS_IN_PARTS = 12, 60_000
# Two runs that differ only in their seed end about this far apart: as a share of the bits, and in
# accuracy.
SEED_NOISE_OF_BITS, SEED_NOISE_OF_ACCURACY = 0.005, 0.005
STANDARD_ERRORS = 2


@dataclass(frozen=True)
class Scored:
    figure: float
    """Bits per character, or accuracy."""
    parts: np.ndarray
    """The same for each part of the texts."""
    bits_per_nat: float | None = None
    """What turns its loss for each token into bits for each character."""

    @property
    def badness(self) -> float:
        return -self.figure if self.bits_per_nat is None else self.figure

    def noise_beside(self, other: Scored) -> float:
        """A difference below this could be luck: that of these texts, or of the seeds."""
        of_texts = (
            (self.parts - other.parts).std(ddof=1) / len(self.parts) ** 0.5
            if len(self.parts) > 1
            else 0
        )
        of_seeds = SEED_NOISE_OF_BITS * self.figure if self.bits_per_nat else SEED_NOISE_OF_ACCURACY
        return STANDARD_ERRORS * float(np.hypot(of_texts, of_seeds))


def score(model: AnyModel, documents: list[Document]) -> Job[Scored]:
    if isinstance(model, Classifier):
        return (yield from _classifying(model, documents))
    whole = yield from of_language.evaluate(model.core, documents, None, False, False)
    parts = [[own.text for own in part] for part in _parts(documents)]
    bits = iter(of_language.bits_of_each(model.core, list(chain(*parts))))
    figures = [sum(islice(bits, len(part))) / sum(map(len, part)) for part in parts]
    per_nat = whole.tokens / whole.characters / float(np.log(2))
    return Scored(whole.bits_per_char, np.array(figures), per_nat)


def _classifying(model: Classifier, documents: list[Document]) -> Job[Scored]:
    labelled, said = [own for own in documents if own.label is not None], []

    def noting(texts: list[str]) -> np.ndarray:
        chances = model.probabilities(texts)
        said.extend(label_key(model.labels[at]) for at in chances.argmax(axis=1))
        return chances

    whole = yield from of_classifier.evaluate(model.labels, noting, documents)
    right = [label_key(own.label or "") == label for own, label in zip(labelled, said, strict=True)]
    return Scored(whole.accuracy, np.array(right, float))


def _parts(documents: list[Document]) -> list[list[Document]]:
    size = min(MOST_CHARACTERS_IN_PARTS, sum(len(own.text) for own in documents)) // PARTS + 20
    parts: list[list[Document]] = [[]]
    room = size
    for document in documents:
        rest = document.text
        while rest.strip() and len(parts) <= PARTS:
            start, rest = cut_near(rest, room) if len(rest) > room else (rest, "")
            parts[-1].append(replace(document, text=start))
            if (room := room - len(start)) <= 0:
                parts, room = [*parts, []], size
    return [part for part in parts[:PARTS] if any(own.text.strip() for own in part)]
