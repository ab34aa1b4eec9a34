"""corpus."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from ...engine import ReadOptions
from ...engine.corpus.overview import survey
from ...engine.corpus.reader import Reader, in_groups
from ...engine.system.files import refuse_overwrite, write_atomically
from ...plugins import Event, Notice, UserError
from ..jsonlines import Dumped
from .arguments import Corpora, Force


def corpus(
    corpus: Corpora,
    *,
    dump: Annotated[bool, typer.Option("--dump", help="Print each document as JSON.")] = False,
    output: Annotated[
        str | None, typer.Option("--output", "-o", help="Save the word cloud as SVG.")
    ] = None,
    task: Annotated[
        Literal["lm", "classify"], typer.Option(help="Read it as `train` would for this task.")
    ] = "lm",
    force: Force = False,
    reading: ReadOptions,
) -> Iterator[Event]:
    """Show what rnnchat reads from a corpus, with a word cloud."""
    reader = Reader(corpus, reading, wants_labels=task == "classify")
    if dump:
        for group in in_groups(reader):
            if isinstance(group, list):
                yield Dumped(
                    [{"text": document.text, "label": document.label} for document in group]
                )
            else:
                yield group
        return
    path = Path(output).expanduser() if output else None
    if path:
        if path.suffix.lower() != ".svg":
            raise UserError(
                f"The word cloud is SVG, so its name should end in .svg, unlike {path}."
            )
        refuse_overwrite(path, force)
    overview = yield from survey(reader)
    if path:
        from ..views.cloud import cloud_svg

        write_atomically(path, cloud_svg(overview.common_words).encode())
        yield Notice(f"Saved the word cloud to {path}.")
    yield overview
