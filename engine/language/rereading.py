"""Reads a text that differs little from one that was read before."""

from typing import NamedTuple

import numpy as np

from ...plugins import Ids
from .core import Bookmark, Core

PLACES_KEPT = 32
# A long text leaves a second place this many tokens before its end, for the backspace key.
STEP_BACK = 64


class Place(NamedTuple):
    after: Bookmark | None
    ids: Ids
    bookmark: Bookmark


class Rereader:
    """Like `Core.read`, but a typed key costs one token rather than the whole prompt."""

    def __init__(self, core: Core) -> None:
        self._core = core
        # Replaced and never changed, since the chat predicts from two threads.
        self._places: tuple[Place, ...] = ()

    def read(self, text: str, after: Bookmark | None) -> Bookmark:
        tokens = self._core.tokenizer.split(text)
        ids = self._core.vocabulary.ids_of(tokens)
        place = Place(after, ids[:0], after or self._core.beginning)
        for known in self._places:
            is_further = known.after is after and len(known.ids) > len(place.ids)
            if is_further and np.array_equal(known.ids, ids[: len(known.ids)]):
                place = known
        for end in (len(ids) - STEP_BACK, len(ids)):
            if end > len(place.ids):
                bookmark = self._core.read_ids(ids[len(place.ids) : end], place.bookmark)
                place = Place(after, ids[:end], bookmark)
                self._places = (*self._places[1 - PLACES_KEPT :], place)
        if not len(ids):
            return place.bookmark
        return Bookmark(place.bookmark.state, place.bookmark.last, tokens[-1])
