"""The view of an event, and the parts that views are made of. No string here is ever markup."""

from collections.abc import Iterable, Sequence
from functools import singledispatch
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from ...plugins import Event, Notice, Result, Rows
from ..safety import printable

EIGHTHS = " ▏▎▍▌▋▊▉"


@singledispatch
def view(event: Event) -> RenderableType:
    return facts(vars(event).items())


@view.register
def _(event: Notice) -> RenderableType:
    return plain(event.text, "dim")


@view.register
def _(event: Result) -> RenderableType:
    return facts(event.data.items()) if event.summary is None else plain(event.summary)


@view.register
def _(event: Rows) -> RenderableType:
    columns = list(dict.fromkeys(key for row in event.rows for key in row))
    return table(columns, ([row.get(key) for key in columns] for row in event.rows))


def plain(value: Any, style: str = "") -> Text:
    if isinstance(value, Text):
        return value
    if isinstance(value, int) and not isinstance(value, bool):
        value = f"{value:,}"
    elif isinstance(value, float):
        value = f"{value:.4g}"
    return Text("" if value is None else printable(str(value)), style)


def facts(pairs: Iterable[tuple[str, Any]]) -> Table:
    """Names beside values. Those with no value are left out."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, value in pairs:
        if value is not None and value != "":
            grid.add_row(plain(name), plain(value))
    return grid


def table(
    columns: Sequence[str], rows: Iterable[Sequence[Any]], numbers: Sequence[str] = ()
) -> Table:
    grid = Table(box=None, pad_edge=False, header_style="dim", show_header=any(columns))
    for number, column in enumerate(columns):
        justify = "right" if column in numbers else "left"
        grid.add_column(
            plain(column), justify=justify, overflow="fold", style="" if number else "bold"
        )
    for row in rows:
        grid.add_row(*map(plain, row))
    return grid


def bar(fraction: float, width: int, style: str = "cyan") -> Text:
    full, part = divmod(max(1, round(fraction * width * 8)), 8)
    return Text(("█" * full + EIGHTHS[part]).ljust(width)[:width], style)


def percent(fraction: float | None) -> str | None:
    if fraction is None:
        return None
    if 0 < fraction < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= fraction < 1 else f"{fraction:.1%}"


def megabytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 100_000 else f"{size / 1e3:.0f} kB"
