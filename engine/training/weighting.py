"""`--weight`: how often each corpus is read in one epoch."""

import math
from collections.abc import Iterator

import numpy as np

from ...plugins import Document, Event, ReadOptions, UserError
from ...plugins.errors import suggest
from ..corpus.reader import Reader, short_name

HEAVIEST = 1000


class WeightedReader:
    """Reads corpora in turn, and notes the weight of each document."""

    def __init__(self, corpus: list[str], reading: ReadOptions, given: list[str]) -> None:
        self._corpus, self._reading = corpus, reading
        self._weights = parse_weights(corpus, given)
        self._documents = [0] * len(corpus)

    def __iter__(self) -> Iterator[Document | Event]:
        for at, location in enumerate(self._corpus):
            for found in Reader(location, self._reading):
                if isinstance(found, Document) and not found.continues:
                    self._documents[at] += 1
                yield found

    @property
    def document_weights(self) -> np.ndarray:
        return np.repeat(self._weights, self._documents)


def parse_weights(corpus: list[str], given: list[str]) -> list[float]:
    """The weight of each corpus. `NAME=WEIGHT` names one by its path, or the end of its path."""
    weights = [1.0] * len(corpus)
    for pair in given:
        name, _, number = pair.rpartition("=")
        try:
            weight = float(number)
        except ValueError:
            weight = math.nan
        if not (name and 0 < weight <= HEAVIEST):
            raise UserError(
                f"Cannot read --weight {pair}. Write it as notes.txt=3, with a number above 0 "
                f"and up to {HEAVIEST}."
            )
        named = [at for at, location in enumerate(corpus) if _is_called(location, name)]
        if not named:
            names = map(short_name, corpus)
            raise UserError(f"--weight {pair} names none of the corpora. {suggest(name, names)}")
        for at in named:
            weights[at] = weight
    return weights


def _is_called(location: str, name: str) -> bool:
    """Endings may be left out: `notes` is `texts/notes.txt.gz`."""
    path, name = ("/" + text.replace("\\", "/").strip("/") for text in (location, name))
    name = name.replace("/./", "/")
    folder, _, file = path.rpartition("/")
    return path.endswith(name) or f"{folder}/{file.partition('.')[0]}".endswith(name)
