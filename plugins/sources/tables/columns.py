"""What the first rows of a table show about each column."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mean

from ...cleaning import label_key
from .names import LABEL_VALUES

Row = list[str]

NEARLY_EMPTY_SHARE = 0.1
VALUES_WEIGHED, CHARACTERS_WEIGHED = 200, 1000
LONGEST_LABEL, SHORTEST_DATE = 40, len("2/5/26")
# Labels come back: each twice on average in a small table, and five times in a larger one.
SMALL_TABLE_ROWS, MOST_UNNAMED_LABELS = 40, 200
VALUES_SHOWN, CHARACTERS_SHOWN = 3, 20


@dataclass
class Column:
    at: int
    name: str
    """Its heading, or else its number."""
    values: list[str]
    """Without the blank ones."""
    rows: int

    @property
    def is_nearly_empty(self) -> bool:
        return len(self.values) <= NEARLY_EMPTY_SHARE * self.rows

    @cached_property
    def is_numeric(self) -> bool:
        """Mostly numbers, dates, ids or links."""
        return sum(map(_is_numeric, self._weighed)) > len(self._weighed) / 2

    @cached_property
    def letters(self) -> float:
        """In an average value."""
        return mean(sum(map(str.isalpha, value)) for value in self._weighed or [""])

    @cached_property
    def has_phrases(self) -> bool:
        phrases = [value for value in self._weighed if " " in value or not value.isascii()]
        return len(phrases) > len(self._weighed) / 2

    @cached_property
    def is_few(self) -> bool:
        """A few short values, as labels are."""
        count = len(self.values)
        most = count / 2 if count < SMALL_TABLE_ROWS else min(MOST_UNNAMED_LABELS, count / 5)
        return 0 < len(self.distinct) <= max(2, most) and self.is_short

    @property
    def is_short(self) -> bool:
        return all(len(value) <= LONGEST_LABEL for value in self.distinct)

    @property
    def has_dates(self) -> bool:
        """Or ids: numbers too long to be a rating or a class."""
        return self.is_numeric and min(map(len, self.distinct)) >= SHORTEST_DATE

    @property
    def has_label_words(self) -> bool:
        return bool(self.values) and all(map(LABEL_VALUES.fullmatch, self.distinct))

    @cached_property
    def distinct(self) -> set[str]:
        return {label_key(value[: 2 * LONGEST_LABEL]) for value in set(self.values)}

    def describe(self) -> str:
        """Its name and a few values, for a user to choose by."""
        values = [" ".join(value.split()) for value in dict.fromkeys(self.values)][:VALUES_SHOWN]
        shown = [v if len(v) <= CHARACTERS_SHOWN else v[:CHARACTERS_SHOWN] + "…" for v in values]
        return f"{self.name} ({' | '.join(shown) or 'empty'})"

    @cached_property
    def _weighed(self) -> list[str]:
        return [value[:CHARACTERS_WEIGHED] for value in self.values[:VALUES_WEIGHED]]


def columns_of(rows: Sequence[Row], names: Sequence[str]) -> list[Column]:
    columns = []
    for at, name in enumerate(names):
        values = filter(None, (row[at].strip() for row in rows if at < len(row)))
        columns.append(Column(at, name.strip() or str(at + 1), list(values), len(rows)))
    return columns


def label_like(columns: Sequence[Column]) -> list[Column]:
    """Columns of a few short values. One that never varies counts only if no other does."""
    few = [c for c in columns if c.is_few and not c.is_nearly_empty and not c.has_dates]
    return [column for column in few if len(column.distinct) > 1] or few


def _is_numeric(value: str) -> bool:
    if "://" in value[:10] and " " not in value:
        return True
    digits = sum(map(str.isdigit, value))
    # A date spells its day, month and zone, and a hexadecimal id has letters too.
    return digits > 0 and digits >= 0.75 * sum(map(str.isalpha, value))
