import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise
from typing import Annotated, Any

from annotated_types import Ge, Interval

from ..tokenizer import Tokenizer

LONGEST_CHUNK = 64
# Merges work on characters, not bytes, so that no token is half a Hangul syllable.
CHUNK = re.compile(rf"(?s) ?[^\W_]{{1,{LONGEST_CHUNK}}}| ?\S|.")
CHUNKS_PER_MERGE = 100


@dataclass
class Bpe(Tokenizer):
    """Subwords: characters, and the commonest runs of them within words."""

    name = "bpe"
    merges: Annotated[int, Interval(ge=0, le=100_000)] | None = None
    lowercase: bool = False
    min_count: Annotated[int, Ge(1)] | None = 1

    def __post_init__(self) -> None:
        self.restore({"merges": []})

    def fit(self, texts: Iterable[str]) -> None:
        from tokenizers import Tokenizer as Learner
        from tokenizers import models, trainers

        chunks = Counter(chain.from_iterable(map(CHUNK.findall, texts)))
        merges = (
            min(chunks.total() // CHUNKS_PER_MERGE, 4000) if self.merges is None else self.merges
        )
        trainer = trainers.BpeTrainer(
            vocab_size=len(set("".join(chunks))) + merges, min_frequency=2, show_progress=False
        )
        learner = Learner(models.BPE())
        learner.train_from_iterator(([chunk] * count for chunk, count in chunks.items()), trainer)
        self.restore(json.loads(learner.to_str())["model"])

    def state(self) -> Any:
        return {"pattern": CHUNK.pattern, "merges": [list(pair) for pair in self._ranks]}

    def restore(self, state: Any) -> None:
        self._ranks = {(left, right): rank for rank, (left, right) in enumerate(state["merges"])}
        self._subwords: Callable[[str], list[str]] = lru_cache(500_000)(self._merge)

    def alphabet(self) -> Iterable[str]:
        """Every subword, so that `min_count` leaves out rare characters alone."""
        return chain.from_iterable((left, right, left + right) for left, right in self._ranks)

    def normalize(self, text: str) -> str:
        return text.lower() if self.lowercase else text

    def split(self, text: str) -> list[str]:
        return list(chain.from_iterable(map(self._subwords, CHUNK.findall(text))))

    def settled(self, text: str) -> int:
        last = CHUNK.findall(text[-LONGEST_CHUNK - 2 :])[-1:]
        return len(text) - len("".join(last))

    def _merge(self, chunk: str) -> list[str]:
        pieces, rank, never = list(chunk), self._ranks.get, sys.maxsize
        ranks = [rank(pair, never) for pair in pairwise(pieces)]
        while ranks and (best := min(ranks)) < never:
            at = ranks.index(best)
            pieces[at] += pieces.pop(at + 1)
            del ranks[at]
            if at:
                ranks[at - 1] = rank((pieces[at - 1], pieces[at]), never)
            if at < len(ranks):
                ranks[at] = rank((pieces[at], pieces[at + 1]), never)
        return pieces
