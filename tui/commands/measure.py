"""eval."""

from collections.abc import Iterator
from typing import Annotated

import typer

from ...engine import LanguageModel, Placement, ReadOptions
from ...plugins import Event, UserError
from ..session import Session
from .arguments import Corpora, ModelName


def eval_(
    corpus: Corpora,
    *,
    model: ModelName = None,
    window: Annotated[int | None, typer.Option(help="Reset the state every N tokens.")] = None,
    typing: Annotated[
        bool, typer.Option("--typing", help="Also measure next-word hits and keystrokes saved.")
    ] = False,
    memory: Annotated[
        bool, typer.Option("--memory", help="Let the text so far help, as it does in `next`.")
    ] = False,
    reading: ReadOptions,
    placement: Placement,
    session: Session,
) -> Iterator[Event]:
    """Measure a model on a corpus."""
    given = {"--window": window is not None, "--typing": typing, "--memory": memory}
    language_flags = [flag for flag, is_given in given.items() if is_given]
    task = "lm" if language_flags and not model else None
    opened = yield from session.open(model, placement, task, bulk=True)
    if isinstance(opened, LanguageModel):
        yield (yield from opened.evaluating(corpus, reading, window, memory=memory, typing=typing))
    elif language_flags:
        raise UserError(
            f"{language_flags[0]} is for language models, and {opened.name} is a classifier."
        )
    else:
        yield (yield from opened.evaluating(corpus, reading))
