"""Tokenises a corpus and builds its vocabulary, in one pass."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...plugins import Progress, Tokenizer, UserError
from ...plugins.events import Job
from ..limits import VOCABULARY
from ..record import Special, TokenizerRecord
from ..vocabulary import SPECIAL_TOKENS, UNKNOWN, Vocabulary, restore_tokenizer
from .spool import Spool
from .tokens import TokenFile, cached_tokens, chunks

FIT_CHARACTERS = 4_000_000
TINY_CORPUS_TOKENS = 5_000


class FirstSeen(dict[str | int, int]):
    """Numbers tokens as they appear. The special ids are their own keys, so no text can be one."""

    def __init__(self, known: Vocabulary, grow: bool) -> None:
        super().__init__({**known.index, **{id: id for id in known.special.ids}})
        self.tokens = list(known.tokens)
        self.unknown = known.special.unknown
        self.room = VOCABULARY if grow else 0

    def __missing__(self, token: str) -> int | None:
        if len(self.tokens) >= self.room:
            return self.unknown
        self[token] = len(self.tokens)
        self.tokens.append(token)
        return self[token]


def encode(
    spool: Spool, tokenizer: TokenizerRecord, known: Vocabulary | None = None, grow: bool = True
) -> Job[TokenFile]:
    """Its notes hold `vocabulary` and `state`. With `known`, old ids stay and nothing is fitted."""

    def write(path: Path) -> Job[dict[str, Any]]:
        start = known or Vocabulary(_fit(spool, tokenizer), list(SPECIAL_TOKENS), Special())
        numbers = FirstSeen(start, grow)
        alphabet = [numbers[token] for token in start.tokenizer.alphabet()] if grow else []
        counts = np.zeros(0, np.int64)
        with path.open("wb") as file:
            for done, tokens in enumerate(_token_blocks(spool, start), 1):
                ids = np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens))
                file.write(ids.data)
                counts = np.pad(counts, (0, len(numbers.tokens) - len(counts)))
                counts += np.bincount(ids, minlength=len(counts))
                yield Progress("Tokenising", min(1, done / len(spool)))
        kept = _choose(counts, len(start), alphabet, start.tokenizer)
        if len(kept) == len(SPECIAL_TOKENS):
            raise UserError("The tokenizer kept nothing of this text. Try --tokenizer char.")
        _renumber(path, kept, len(counts), start.special.unknown or UNKNOWN)
        return {
            "vocabulary": [numbers.tokens[id] for id in kept],
            "state": start.tokenizer.state(),
            "size": len(kept),
            "start": start.special.start,
        }

    recipe = [tokenizer.model_dump(), known and known.tokens, grow]
    return (yield from cached_tokens(spool.digest, recipe, tokenizer.package, write))


def _fit(spool: Spool, record: TokenizerRecord) -> Tokenizer:
    tokenizer = restore_tokenizer(record)
    tokenizer.fit(list(map(tokenizer.normalize, spool.sample(FIT_CHARACTERS))))
    return tokenizer


def _token_blocks(spool: Spool, vocabulary: Vocabulary) -> Iterator[list[Any]]:
    start, end = vocabulary.special.start, vocabulary.special.end
    opening = [start]
    for block in spool:
        tokens: list[Any] = []
        for text, _, continues in block:
            if not continues:
                tokens += opening
                opening = [end, start]
            tokens += vocabulary.split(text)
        yield tokens
    yield [end]


def _choose(
    counts: np.ndarray, known: int, alphabet: list[int], tokenizer: Tokenizer
) -> np.ndarray:
    """The provisional ids that get a place: the known ones, then the new by falling count."""
    min_count = tokenizer.min_count or (1 if counts.sum() < TINY_CORPUS_TOKENS else 2)
    counts = counts.copy()
    counts[alphabet] = np.maximum(counts[alphabet], min_count)
    new = known + np.argsort(-counts[known:], kind="stable")[: tokenizer.max_size]
    return np.concatenate([np.arange(known), new[counts[new] >= min_count]])


def _renumber(path: Path, kept: np.ndarray, size: int, unknown: int) -> None:
    final = np.full(size, unknown, np.int32)
    final[kept] = np.arange(len(kept))
    with path.open("rb+") as file:
        for chunk in chunks(path):
            file.write(final.take(chunk).data)
