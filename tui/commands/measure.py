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
    reading: ReadOptions,
    placement: Placement,
    session: Session,
) -> Iterator[Event]:
    """Measure a model on a corpus."""
    opened = yield from session.open(
        model, placement, "lm" if window and not model else None, bulk=True
    )
    if isinstance(opened, LanguageModel):
        yield (yield from opened.evaluating(corpus, reading, window))
    elif window is None:
        yield (yield from opened.evaluating(corpus, reading))
    else:
        raise UserError(f"--window is for language models, and {opened.name} is a classifier.")
