"""Finds a table's header, under any title."""

import re
from collections import Counter

from ...source import Input
from .columns import Row, columns_of
from .names import LABEL_NAMES, TEXT_NAMES, is_called, name_key, names_a_dialogue

NUMBER = re.compile(r"[-+]?[\d.,:/ T-]*\d")
ROWS_ABOVE_HEADER = 20
LONGEST_HEADING = 30


def find_header(item: Input, sample: list[Row]) -> tuple[int, Row | None]:
    """The first row of data, and the header above it if there is one. Titles come before both."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in sample]
    if not any(filled):
        return 0, None
    usual = Counter(filter(None, filled)).most_common(1)[0][0]
    asked = [name_key(n) for n in (item.options.text_column, item.options.label_column) if n]
    known = "|".join(
        [*TEXT_NAMES, *LABEL_NAMES, *(re.escape(n) for n in asked if not n.isdecimal())]
    )
    for at, row in enumerate(sample[:ROWS_ABOVE_HEADER]):
        is_named = any(is_called(cell, known) for cell in row) or names_a_dialogue(row)
        is_in_a_list = usual == 1 and at > 0 and filled[at] == 1 and filled[at - 1] > 0
        is_wide_enough = filled[at] >= min(2, usual)
        if is_named and is_wide_enough and not is_in_a_list and _is_header(sample, at, named=True):
            return at + 1, row
    at = next(at for at, count in enumerate(filled) if count >= max(min(2, usual), usual - 1))
    return (at + 1, sample[at]) if _is_header(sample, at, named=False) else (at, None)


def _is_header(sample: list[Row], at: int, named: bool) -> bool:
    """Short words, above numbers, sentences, or repeated values that are not those words."""
    cells = [cell.strip() for cell in sample[at]]
    if not named and any(map(_is_data, cells)):
        return False
    is_header = named
    columns = columns_of([row for row in sample[at + 1 :] if row != sample[at]], cells)
    for cell, below in zip(cells, columns, strict=True):
        if below.is_few and cell.casefold() in below.distinct:
            return False
        above_prose = len(cells) > 1 and " " not in cell and all(" " in v for v in below.values)
        above_numbers = all(map(NUMBER.fullmatch, below.values))
        if len(below.values) > 2 and (below.is_few or above_prose or above_numbers):
            is_header = True
    return is_header


def _is_data(cell: str) -> bool:
    is_sentence = len(cell) > LONGEST_HEADING or cell.endswith((".", "!", "?"))
    return is_sentence or NUMBER.fullmatch(cell) is not None
