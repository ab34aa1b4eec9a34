"""A run's corpora as token files, with the vocabulary that they share."""

from collections.abc import Callable
from typing import NamedTuple

from ...plugins.events import Job
from ...plugins.tokenizers.bpe import Bpe
from ..corpus.numbering import number_corpus
from ..corpus.tokens import TokenFile
from ..corpus.withholding import PRIVATE, TwoRowRule
from ..models.record import Record, Special, TokenizerRecord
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
    rule: TwoRowRule | None = None,
) -> Job[Tokenized]:
    """`more_tokens` gives those that get an id whether or not the corpus uses them."""
    if source := materials.source:
        tokenizer = _without_private_merges(source.tokenizer)
        known = _with_special_tokens(source, tokenizer)
    else:
        tokenizer = describe_tokenizer(materials.settings.tokenizer or default_tokenizer)
        known = None
    grow = materials.earlier is None
    tokens = yield from number_corpus(materials.corpus, tokenizer, known, grow, rule)
    fitted = tokenizer.model_copy(update={"state": tokens.notes["state"]})
    tokenizer = _without_private_merges(fitted)
    special = known.special if known else Special()
    special = special.model_copy(
        update={"other": sorted({*special.other, *tokens.notes["withheld"]})}
    )
    own = Vocabulary(restore_tokenizer(tokenizer), tokens.notes["vocabulary"], special)
    vocabulary = Vocabulary(own.tokenizer, own.tokens + more_tokens(own), special)
    if rule and len(vocabulary) > len(own):
        # A word that only one row has may have got an id after all, as one of those.
        tokens = yield from number_corpus(materials.corpus, tokenizer, vocabulary, grow=False)
    valid = None
    if materials.valid is not None:
        valid = yield from number_corpus(materials.valid, tokenizer, vocabulary, grow=False)
    return Tokenized(vocabulary, tokenizer, tokens, valid)


def _without_private_merges(tokenizer: TokenizerRecord) -> TokenizerRecord:
    """An older base or run may have learned a long number as a subword."""
    if tokenizer.name != Bpe.name or not tokenizer.state:
        return tokenizer
    merges = [pair for pair in tokenizer.state["merges"] if not PRIVATE.search("".join(pair))]
    return tokenizer.model_copy(update={"state": tokenizer.state | {"merges": merges}})


def _with_special_tokens(record: Record, tokenizer: TokenizerRecord) -> Vocabulary:
    """An imported model may lack the special tokens that training needs."""
    tokens, ids = list(record.vocabulary), record.special.model_dump()
    for role, text in zip(("unknown", "start", "end"), SPECIAL_TOKENS, strict=True):
        if ids[role] is None:
            ids[role] = len(tokens)
            tokens.append(text)
    return Vocabulary(restore_tokenizer(tokenizer), tokens, Special(**ids))
