"""A language model's first embeddings, from a larger model's."""

import torch

from ....plugins import UserError
from ...models.vocabulary import Vocabulary
from ..classify.vectors import TABLE, _model_file, fit_table

# Stands before each token, so that the end of a word is not looked up as the start of one.
CARRIER = "§"
SPREAD = 0.15


def borrowed_embeddings(source: str, vocabulary: Vocabulary, size: int) -> torch.Tensor:
    from safetensors import safe_open
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(_model_file(source, "tokenizer.json"))
    tokenizer.no_padding()
    with safe_open(_model_file(source, "model.safetensors"), framework="pt") as file:
        key = next(filter(TABLE.search, file.keys()), None)
        if key is None:
            raise UserError(f"{source} has no table of word embeddings that rnnchat recognises.")
        table = file.get_tensor(key).float().numpy()
    words = list(vocabulary.index)
    texts = [CARRIER + vocabulary.tokenizer.join(["a", word])[1:] for word in words]
    vectors = {}
    for word, found in zip(
        words, tokenizer.encode_batch(texts, add_special_tokens=False), strict=True
    ):
        ids = [id for id, (_, end) in zip(found.ids, found.offsets, strict=True) if end > 1]
        if ids:
            vectors[word] = table[ids].mean(axis=0)
    rows = fit_table(vectors, vocabulary.tokens, size)
    return rows * (SPREAD / rows.std())
