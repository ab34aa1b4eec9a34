"""Summaries of the models that have names. An export's record takes a runtime to read."""

from dataclasses import dataclass
from pathlib import Path

from ...plugins import Event, Notice, UserError
from ...plugins.events import Job
from ..models import store
from ..models.summary import Summary, summary_of
from ..system.jobs import finish
from .opening import read_record


@dataclass(frozen=True)
class Listing(Event):
    """`--json` gives a line for each of `rows`."""

    rows: list[Summary]


def summarize(model: str | Path) -> Summary:
    path = store.find(model)
    return summary_of(path, read_record(path))


def list_models() -> list[Summary]:
    """Trained models, the newest first, then the starters."""
    return finish(listing()).rows


def listing() -> Job[Listing]:
    rows = []
    for path in store.trained_paths() + store.starter_paths():
        try:
            rows.append(summarize(path))
        except UserError as error:
            yield Notice(str(error))
    for path in store.checkpoint_paths():
        yield Notice(f"'{path.stem}' is unfinished: `train --name {path.stem} --resume` goes on.")
    return Listing(rows)
