"""classify."""

import csv
import io
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import typer
from rich.cells import cell_len

from ...engine import Classifier, Placement, ReadOptions, Verdict
from ...engine.classify.rows import rows_to_classify
from ...engine.corpus.reader import expand_home
from ...engine.models import store
from ...engine.models.scripts import is_korean
from ...plugins import Event, Text, UserError
from ...plugins.events import Job
from ..safety import one_line, spreadsheet_safe
from ..session import Session
from .arguments import ModelName

DATA_FILE = re.compile(r"(?i)\S+\.(csv|tsv|txt|xlsx?|ods|jsonl?|parquet|zip|gz|xz)")
HAS_LETTER = re.compile(r"[^\W\d_]")
CHARACTERS_SHOWN = 60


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
    if text is not None and text != "-":
        _refuse_file_name(text)
        opened = yield from session.open(model, placement, "classify", text=text)
        assert isinstance(opened, Classifier)
        verdict = opened.classify(text, explain=explain or session.interactive)
        yield Text(_csv([verdict], header=True)) if as_csv else verdict
        return
    judge, header = Judge(session, model, placement, explain), True
    for group in rows_to_classify(file or "-", reading):
        if isinstance(group, list):
            yield from _present((yield from judge.verdicts(group)), as_csv, header)
            header = False
        else:
            yield group


def _refuse_file_name(text: str) -> None:
    """A plain word is a text, even if some file or folder happens to be called so."""
    name = expand_home(text.strip())
    looks_like_path = re.search(r"[/\\]|\.\w+$", name) and re.search(r"\w", name)
    if DATA_FILE.fullmatch(name) or (looks_like_path and os.path.exists(name)):  # noqa: PTH110
        quoted = f'"{text}"' if " " in text else text
        raise UserError(f"{quoted} names a file, not a text. Classify its rows: --file {quoted}")


class Judge:
    """Classifies rows with the model asked for. With none, each gets its language's starter."""

    def __init__(
        self, session: Session, model: str | None, placement: Placement, explain: bool
    ) -> None:
        self.session, self.model, self.placement = session, model, placement
        self.explain = explain
        self.by_language: dict[bool, Classifier] = {}
        """For whether a row is Korean."""

    def verdicts(self, texts: list[str]) -> Job[list[Verdict]]:
        if not self.by_language:
            yield from self._open(next(filter(HAS_LETTER.search, texts), ""))
        first_is_korean, first = next(iter(self.by_language.items()))
        if self.model is not None or not store.is_starter(first.path):
            return first.classify_many(texts, explain=self.explain)
        places: dict[bool, list[int]] = {}
        for at, text in enumerate(texts):
            korean = is_korean(text) if HAS_LETTER.search(text) else first_is_korean
            places.setdefault(korean, []).append(at)
        found: dict[int, Verdict] = {}
        for korean, own in places.items():
            if korean not in self.by_language:
                yield from self._open(texts[own[0]])
            rows = (texts[at] for at in own)
            verdicts = self.by_language[korean].classify_many(rows, explain=self.explain)
            found.update(zip(own, verdicts, strict=True))
        return [found[at] for at in range(len(texts))]

    def _open(self, text: str) -> Job[None]:
        opened = yield from self.session.open(
            self.model, self.placement, "classify", text=text, bulk=True
        )
        assert isinstance(opened, Classifier)
        self.by_language[is_korean(text)] = opened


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
    text = one_line(verdict.text[:CHARACTERS_SHOWN])
    if len(verdict.text) > CHARACTERS_SHOWN:
        text += "…"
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
