"""A result that is a list."""

from dataclasses import dataclass
from typing import Any

from ..plugins import Event


@dataclass(frozen=True)
class Rows(Event):
    """A table for people, and a line for each row under `--json`."""

    rows: list[dict[str, Any]]
