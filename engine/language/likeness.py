"""Finds which of some texts a line is most like, by its spelling and, in English, its meaning."""

import math
import re
from collections import Counter

import numpy as np

from ...plugins.words import WORD
from ..models.encoders import is_english
from ..models.scripts import UNSPACED, script_of
from .senses import senses_of

# Of lines about something else, some one in twenty reach these.
LEAST_BY_SPELLING, LEAST_BY_BOTH = 0.25, 0.3
RUN = 4


class Likeness:
    def __init__(self, texts: list[str]) -> None:
        self._texts = texts
        self._spellings = Spellings(texts)
        # The Korean encoder finds no more rewordings than spelling alone does.
        self._meanings = senses_of(texts).meanings if is_english("\n".join(texts)) else None

    def nearest(self, line: str) -> str | None:
        """None if the line is about something else."""
        cosines, least = self._spellings.cosines(line), LEAST_BY_SPELLING
        if self._meanings is not None:
            by_meaning = self._meanings @ senses_of([line]).meanings[0]
            cosines, least = (cosines + by_meaning) / 2, LEAST_BY_BOTH
        return self._texts[int(cosines.argmax())] if cosines.max(initial=0) >= least else None


class Spellings:
    """TF-IDF of short runs of characters, which also match "pay" with "payment"."""

    def __init__(self, texts: list[str]) -> None:
        runs = list(map(_runs, texts))
        self._texts = len(texts)
        self._counts = Counter(run for own in runs for run in own)
        self._vectors = list(map(self._vector, runs))

    def cosines(self, line: str) -> np.ndarray:
        own = self._vector(_runs(line))
        return np.array(
            [sum(own[run] * other[run] for run in own.keys() & other) for other in self._vectors]
        )

    def _vector(self, runs: set[str]) -> dict[str, float]:
        """A run that no text has counts as the rarest do, so a strange line is unlike all."""
        weights = {run: math.log((1 + self._texts) / self._counts.get(run, 1)) for run in runs}
        length = math.hypot(*weights.values()) or 1
        return {run: weight / length for run, weight in weights.items()}


def _runs(text: str) -> set[str]:
    """A Hangul syllable or an ideograph is worth two letters, so its runs are half as long."""
    runs: set[str] = set()
    for word in re.findall(WORD, text.casefold()):
        spaced, size = f" {word} ", RUN // 2 if script_of(word[-1]) in UNSPACED else RUN
        runs.update(spaced[at : at + size] for at in range(max(1, len(spaced) - size + 1)))
    return runs
