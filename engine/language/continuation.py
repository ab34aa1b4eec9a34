"""One generated sequence as text: decoded, and cut where it should end."""

from bisect import bisect_left, bisect_right
from itertools import accumulate, takewhile

from .core import Core
from .sampling import Sampling

# A decoder may hold tokens back, but one that never gives text must not keep generation going.
MOST_TOKENS_PER_CHARACTER = 16


class Continuation:
    def __init__(self, core: Core, previous: str, typed: int, sampling: Sampling) -> None:
        """`typed` characters of the first token are part of the prompt already."""
        self.tokens = 0
        self.ended = False
        self.room = sampling.length
        """Characters that may still be added. Zero once it has ended."""
        self._tokens_left = MOST_TOKENS_PER_CHARACTER * sampling.length
        self._vocabulary = core.vocabulary.tokens
        self._end = core.record.special.end
        self._decoder = core.tokenizer.decoder()
        if previous:
            self._decoder.push(previous)
            self._decoder.flush()
        self._typed = typed
        self._stops = [stop for stop in sampling.stop if stop]
        self._hold = max(map(len, self._stops), default=1) - 1
        self._held = ""
        self._parts: list[str] = []
        self._taken = 0

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def take(self) -> str:
        """The text that has become final since the last call."""
        fresh, self._taken = self._parts[self._taken :], len(self._parts)
        return "".join(fresh)

    def extend(self, ids: list[int]) -> None:
        if not self.room:
            return
        self._tokens_left -= len(ids)
        ends_document = self._end is not None and self._end in ids
        ended = ends_document or self._tokens_left <= 0
        ids = list(takewhile(lambda id: id != self._end, ids)) if ends_document else ids
        pieces = list(map(self._decoder.push, map(self._vocabulary.__getitem__, ids)))
        if self._typed and pieces:
            pieces[0], self._typed = pieces[0][self._typed :], 0
        if ended:
            pieces.append(self._decoder.flush())

        # Whole tokens only, so that the limit never cuts a word in two.
        ends = list(accumulate(map(len, pieces)))
        fitting = bisect_right(ends, self.room)
        added = "".join(pieces[:fitting])
        self.room = 0 if ended or fitting < len(pieces) else self.room - len(added)
        text = self._held + added
        if found := [at for stop in self._stops if (at := text.find(stop)) >= 0]:
            kept = min(found) - len(self._held)
            fitting = bisect_left(ends, kept) + 1 if kept > 0 else kept
            text, self.room = text[: min(found)], 0
        self.ended = ends_document and not found and fitting == len(pieces)
        self.tokens = max(0, self.tokens + min(fitting, len(ids)))

        # What might yet turn out to be the start of a stop text waits.
        final = max(0, len(text) - self._hold) if self.room else len(text)
        self._parts.append(text[:final])
        self._held = text[final:]
