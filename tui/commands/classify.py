"""classify."""

import csv
import io
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, ClassVar

import typer
from rich.cells import cell_len

from ...engine import Classifier, Placement, ReadOptions, Verdict
from ...engine.classify.model import rows_to_classify
from ...plugins import Event, Text, UserError
from ...plugins.events import Job
from ..safety import one_line, spreadsheet_safe
from ..session import Session
from .arguments import ModelName


@dataclass(frozen=True)
class Streamed(Event):
    """The rows that `--json` prints, where people get lines of text."""

    visible: ClassVar[bool] = False
    rows: list[Verdict]


def classify(
    text: Annotated[str | None, typer.Argument(help="One text. Without it, stdin's lines.")] = None,
    *,
    model: ModelName = None,
    file: Annotated[str | None, typer.Option(help="Classify every row of this corpus.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show each word's effect.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Write CSV for a spreadsheet.")] = False,
    reading: ReadOptions,
    placement: Placement,
    session: Session,
) -> Iterator[Event]:
    """Give a text a label, such as positive or negative."""
    if text is not None and file is not None:
        raise UserError("Give a text or --file, not both.")
    if text in (None, "-") and file is None and (session.interactive or sys.stdin.isatty()):
        raise UserError('Give a text, as in `classify "I loved it"`, or a corpus with --file.')
    groups: Iterable[list[str] | Event] = []
    if text is None or text == "-":
        groups = rows_to_classify(file or "-", reading)
        first = yield from _first_group(groups)
        groups, sample = chain([first], groups), " ".join(first[:50])
    else:
        sample = text
    opened = yield from session.open(model, placement, "classify", text=sample, bulk=bool(groups))
    assert isinstance(opened, Classifier)
    if not groups:
        verdict = opened.classify(sample, explain=explain or session.interactive)
        yield Text(_csv([verdict], header=True)) if as_csv else verdict
    header = True
    for group in groups:
        if isinstance(group, list):
            yield from _present(opened.classify_many(group, explain=explain), as_csv, header)
            header = False
        else:
            yield group


def _first_group(groups: Iterable[list[str] | Event]) -> Job[list[str]]:
    """Its script picks the starter."""
    for group in groups:
        if isinstance(group, list):
            return group
        yield group
    return []


def _present(verdicts: list[Verdict], as_csv: bool, header: bool) -> Iterator[Event]:
    if as_csv:
        yield Text(_csv(verdicts, header))
    elif any(verdict.words for verdict in verdicts):
        yield from verdicts
    else:
        # Plain lines, because a Rich table of thousands of rows takes longer than the model.
        yield Streamed(verdicts)
        yield Text("".join(map(_line, verdicts)))


def _line(verdict: Verdict) -> str:
    text = one_line(verdict.text[:60]) + "…" * (len(verdict.text) > 60)
    if verdict.label is None:
        return f"{'-':<10} {'':>6}  {text} ({verdict.reason})\n"
    label = one_line(verdict.label)
    return f"{label + ' ' * (10 - cell_len(label))} {verdict.probability:6.1%}  {text}\n"


def _csv(verdicts: list[Verdict], header: bool) -> str:
    """The byte order mark makes Excel read it as UTF-8."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    if header:
        buffer.write("" if sys.stdout.isatty() else "\ufeff")
        writer.writerow(["text", "label", "probability", "reason"])
    for verdict in verdicts:
        probability = "" if verdict.probability is None else f"{verdict.probability:.4f}"
        cells = verdict.text, verdict.label or "", probability, verdict.reason or ""
        writer.writerow(map(spreadsheet_safe, cells))
    return buffer.getvalue()
