"""Korean additions to rnnchat."""

from rnnchat.plugins import Sampler, Source, Tokenizer, hookimpl

from .jamo import Jamo
from .kakaotalk import KakaoTalk
from .mirostat import Mirostat


@hookimpl
def rnnchat_sources() -> list[type[Source]]:
    return [KakaoTalk]


@hookimpl
def rnnchat_tokenizers() -> list[type[Tokenizer]]:
    return [Jamo]


@hookimpl
def rnnchat_samplers() -> list[type[Sampler]]:
    return [Mirostat]
