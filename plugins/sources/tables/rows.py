"""Rows of cells as documents."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ...cleaning import breaks_to_newlines
from ...events import Notice
from ...source import Document, Input, Reading, Skipped
from .layout import Row, find_layout

SAMPLE_ROWS = 1000


def read_rows(
    item: Input, rows: Iterator[Row], separator: str = "", has_header: bool = False
) -> Reading:
    sample = list(islice(rows, SAMPLE_ROWS))
    if not any(map(any, sample)):
        return
    layout = find_layout(item, sample, has_header)
    for row in sample[: layout.first_row - (layout.header is not None)]:
        if any(map(str.strip, row)):
            yield Skipped("above the table", " ".join(row).strip()[:40])
    if layout.doubt:
        yield Notice(layout.doubt)
    text, label, width = layout.text, layout.label, layout.width
    for row in chain(sample[layout.first_row :], rows):
        if len(row) != width:
            row = _fit(row, width, text, separator)
        if row == layout.header:
            yield Skipped("repeated header")
        elif row and row[0] == "```":
            yield Skipped("code fence")
        else:
            yield Document(
                breaks_to_newlines(row[text]).strip(), None if label is None else row[label]
            )


def cells(values: Iterable[Any]) -> Row:
    """Typed values as a spreadsheet shows them: 1.0 is the label 1."""
    return [
        ""
        if value is None
        else str(int(value) if isinstance(value, float) and value.is_integer() else value)
        for value in values
    ]


def _fit(row: Row, width: int, text: int, separator: str) -> Row:
    """Surplus cells come from separators in a text that was not quoted."""
    while len(row) > width and not row[-1].strip():
        row = row[:-1]
    end = text + 1 + max(0, len(row) - width)
    row = row + [""] * (width - len(row))
    return [*row[:text], separator.join(row[text:end]), *row[end:]]
