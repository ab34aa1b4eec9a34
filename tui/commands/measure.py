"""eval."""

from collections.abc import Iterator
from typing import Annotated

import typer

from ...engine import Placement, ReadOptions
from ...plugins import Event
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
    opened = yield from session.open(model, placement, None, bulk=True)
    yield (yield from opened.evaluating(corpus, reading, window))
