"""Korean additions to rnnchat."""

from rnnchat.plugins import Sampler, Source, Tokenizer, hookimpl

from .jamo import Jamo
from .mirostat import Mirostat
from .sami import Sami


@hookimpl
def rnnchat_sources() -> list[type[Source]]:
    return [Sami]


@hookimpl
def rnnchat_tokenizers() -> list[type[Tokenizer]]:
    return [Jamo]


@hookimpl
def rnnchat_samplers() -> list[type[Sampler]]:
    return [Mirostat]
