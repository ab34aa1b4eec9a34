"""The whole hook surface. A plugin implements any of these, marked with `@hookimpl`."""

from collections.abc import Callable, Iterable

import pluggy

from .events import Event
from .sampler import Sampler
from .source import Source
from .tokenizer import Tokenizer

hookspec = pluggy.HookspecMarker("rnnchat")
hookimpl = pluggy.HookimplMarker("rnnchat")


@hookspec
def rnnchat_sources() -> Iterable[type[Source]]:
    """Kinds of corpus. Installed sources are asked before the built-in ones."""
    ...


@hookspec
def rnnchat_tokenizers() -> Iterable[type[Tokenizer]]:
    """Tokenizers for `--tokenizer`."""
    ...


@hookspec
def rnnchat_samplers() -> Iterable[type[Sampler]]:
    """Samplers for `--sampler`."""
    ...


@hookspec
def rnnchat_commands() -> Iterable[Callable[..., Iterable[Event]]]:
    """Typer-annotated functions that yield events. Each is a command and a slash command."""
    ...
