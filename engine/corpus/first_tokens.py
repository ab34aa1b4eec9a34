"""Tokens as rnnchat 0.1 cut them. A classifier that it began to train needs the same ids again."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from ...plugins import Tokenizer
from ...plugins.tokenizers.bpe import CHUNKS_PER_MERGE, FIRST_CHUNK, MOST_DEFAULT_MERGES, Bpe
from ...plugins.tokenizers.word import Word


def fit_as_at_first(tokenizer: Tokenizer, texts: list[str]) -> None:
    """It cut words at combining marks, and learned subwords from long numbers too."""
    if type(tokenizer) is Word:
        tokenizer.restore(None)
    elif type(tokenizer) is Bpe:
        tokenizer.restore({"pattern": FIRST_CHUNK, "merges": _merges(texts, tokenizer.merges)})
    else:
        tokenizer.fit(texts)


def first_alphabet(tokenizer: Tokenizer) -> Iterable[str]:
    """Of subwords, it had only the halves of each merge."""
    if type(tokenizer) is Bpe:
        return chain.from_iterable(tokenizer.state()["merges"])
    return tokenizer.alphabet()


def _merges(texts: list[str], count: int | None) -> list[list[str]]:
    import tokenizers

    chunks = Counter(chain.from_iterable(re.findall(FIRST_CHUNK, text) for text in texts))
    if count is None:
        count = min(chunks.total() // CHUNKS_PER_MERGE, MOST_DEFAULT_MERGES)
    size = len(set("".join(chunks))) + count
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=size, min_frequency=2, show_progress=False)
    learner = tokenizers.Tokenizer(tokenizers.models.BPE())
    learner.train_from_iterator(([chunk] * times for chunk, times in chunks.items()), trainer)
    return json.loads(learner.to_str())["model"]["merges"]
