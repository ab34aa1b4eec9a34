"""The labels of a corpus, as a classifier needs them."""

from collections.abc import Iterable, Iterator

from ...plugins import Document, Event, Notice, UserError
from ...plugins.cleaning import label_key
from .reader import Reader

__all__ = ["label_key", "labelled"]


def labelled(found: Iterable[Document | Event]) -> Iterator[Document | Event]:
    """Leaves out the documents that have no label, and says so. A Reader is asked for labels."""
    if isinstance(found, Reader):
        found.wants_labels = True
    kept = left_out = 0
    for piece in found:
        if not isinstance(piece, Document):
            yield piece
        elif piece.label is not None:
            kept += 1
            yield piece
        elif not piece.continues:
            left_out += 1
    if not kept:
        raise UserError(
            "The corpus has no labels. Give a table with a label column (--label-column names it), "
            "or one folder or file for each label."
        )
    if left_out:
        yield Notice(f"Skipped {left_out:,} with no label.")
