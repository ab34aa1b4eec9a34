"""A run's corpora as token files, with the vocabulary that they share."""

from collections.abc import Callable
from typing import NamedTuple

from ...plugins.events import Job
from ..corpus.numbering import number_corpus
from ..corpus.tokens import TokenFile
from ..models.file import ModelFile
from ..models.record import Special, TokenizerRecord
from ..models.vocabulary import SPECIAL_TOKENS, Vocabulary, describe_tokenizer, restore_tokenizer
from .setup import Materials


class Tokenized(NamedTuple):
    vocabulary: Vocabulary
    tokenizer: TokenizerRecord
    tokens: TokenFile
    valid: TokenFile | None


def tokenize(
    materials: Materials,
    default_tokenizer: str,
    more_tokens: Callable[[Vocabulary], list[str]] = lambda _: [],
) -> Job[Tokenized]:
    """`more_tokens` gives those that get an id although the corpus does not use them."""
    if base := materials.base:
        tokenizer, known = base.record.tokenizer, _with_special_tokens(base)
    else:
        tokenizer = describe_tokenizer(materials.settings.tokenizer or default_tokenizer)
        known = None
    tokens = yield from number_corpus(materials.corpus, tokenizer, known)
    tokenizer = tokenizer.model_copy(update={"state": tokens.notes["state"]})
    special = known.special if known else Special()
    own = Vocabulary(restore_tokenizer(tokenizer), tokens.notes["vocabulary"], special)
    vocabulary = Vocabulary(own.tokenizer, own.tokens + more_tokens(own), special)
    valid = None
    if materials.valid is not None:
        valid = yield from number_corpus(materials.valid, tokenizer, vocabulary, grow=False)
    return Tokenized(vocabulary, tokenizer, tokens, valid)


def _with_special_tokens(base: ModelFile) -> Vocabulary:
    """An imported model may lack the special tokens that training needs."""
    known = Vocabulary.of(base.record)
    tokens, ids = list(known.tokens), known.special.model_dump()
    for role, text in zip(("unknown", "start", "end"), SPECIAL_TOKENS, strict=True):
        if ids[role] is None:
            ids[role] = len(tokens)
            tokens.append(text)
    return Vocabulary(known.tokenizer, tokens, Special(**ids))
