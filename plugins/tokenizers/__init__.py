"""The built-in tokenizers."""

from ..hookspecs import hookimpl
from ..tokenizer import Tokenizer
from .bpe import Bpe
from .char import Char
from .word import Word


@hookimpl
def rnnchat_tokenizers() -> list[type[Tokenizer]]:
    return [Char, Word, Bpe]
