"""The text that each token adds in one kind of place."""

from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from ...plugins.words import APOSTROPHES, is_word_part
from ..models.vocabulary import Vocabulary


class Pieces:
    """Special tokens add nothing."""

    def __init__(self, vocabulary: Vocabulary, before: list[str]) -> None:
        join = vocabulary.tokenizer.join
        skip = len(join(before))
        self.texts = [join([*before, token])[skip:] for token in vocabulary.tokens]
        for id in vocabulary.special.ids:
            self.texts[id] = ""
        # Each key asks much the same as the one before.
        self.has_letter_at = lru_cache(8)(self._has_letter_at)
        self.starting_with = lru_cache(64)(self._starting_with)
        self.spelling = lru_cache(1024)(self._spelling)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {text: id for id, text in enumerate(self.texts) if text}

    @cached_property
    def extends_word(self) -> NDArray[np.bool_]:
        return np.array([is_word_part(t[:1]) or t.startswith(APOSTROPHES) for t in self.texts])

    @cached_property
    def ends_word(self) -> NDArray[np.float32]:
        return (~self.extends_word).astype(np.float32)

    @cached_property
    def leads_to_word(self) -> NDArray[np.bool_]:
        spaced = np.array([t.isspace() or t.lstrip()[:1].isalnum() for t in self.texts])
        return spaced | self.extends_word

    @cached_property
    def has_capital(self) -> NDArray[np.bool_]:
        """Whether the first letter is one."""
        return np.array([next(filter(str.isalpha, t), "").isupper() for t in self.texts])

    @cached_property
    def breaks_line(self) -> NDArray[np.bool_]:
        return np.array(["\n" in text for text in self.texts])

    def _has_letter_at(self, at: int) -> NDArray[np.bool_]:
        return np.array([is_word_part(text[at : at + 1]) for text in self.texts])

    @cached_property
    def _sorted(self) -> tuple[list[str], np.ndarray]:
        """The texts in order, which puts those that start alike together, and their ids."""
        ids = sorted(range(len(self.texts)), key=self.texts.__getitem__)
        return [self.texts[id] for id in ids], np.array(ids)

    def _starting_with(self, text: str) -> NDArray[np.bool_]:
        texts, ids = self._sorted
        first = bisect_left(texts, text)
        end = bisect_right(texts, text, first, key=lambda own: own[: len(text)])
        marks = np.zeros(len(texts), bool)
        marks[ids[first:end]] = True
        return marks

    def _spelling(self, text: str) -> list[int]:
        """The tokens that add `text`, or a start of it."""
        starts = (text[:end] for end in range(1, len(text) + 1))
        return [self.ids[start] for start in starts if start in self.ids]
