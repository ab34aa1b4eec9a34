"""Lines such as `text@label` or `label;text`, whose text may hold the same sign unquoted."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...source import Input, Reading, Source
from .columns import Row, columns_of
from .rows import read_rows

LABEL = re.compile(r"[-+]?\d{1,3}(?:\.\d)?|[^\W\d][\w-]{0,29}\.?")
LINES_JUDGED, FEWEST_LINES, USUAL_SHARE = 500, 4, 0.95


@dataclass(frozen=True)
class Cut:
    sign: str
    label_first: bool

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        """The text, then the label."""
        for line in map(str.strip, lines):
            if self.label_first:
                label, found, text = line.partition(self.sign)
            else:
                text, found, label = line.rpartition(self.sign)
            yield [_unquoted(text.strip()), label.strip(' "')] if found else [line, ""]


class LabelledLines(Source):
    """One text a line, with a label joined on by @, ; or |."""

    name = "labelled"

    @classmethod
    def claims(cls, item: Input) -> bool:
        return _find_cut(item, "@" if item.suffix in (".csv", ".tsv") else "@;|,") is not None

    def read(self, item: Input) -> Reading:
        cut = _find_cut(item, "@;|,\t") or Cut("@", label_first=False)
        with item.open() as file:
            yield from read_rows(item, cut.rows(file))


def _find_cut(item: Input, signs: str) -> Cut | None:
    lines = list(filter(str.strip, item.head.split("\n", LINES_JUDGED)[:LINES_JUDGED]))
    for sign in signs:
        counts = [line.count(sign) for line in lines]
        has_the_sign = sum(count > 0 for count in counts) >= USUAL_SHARE * len(lines)
        if len(lines) < FEWEST_LINES or not has_the_sign or min(counts[:-1]) > 1:
            continue
        for cut in (Cut(sign, label_first=False), Cut(sign, label_first=True)):
            if _gives_labels(cut, lines):
                return cut
    return None


def _gives_labels(cut: Cut, lines: list[str]) -> bool:
    # The first line may be a header, and the last cut short.
    text, label = columns_of(list(cut.rows(lines[1:-1])), ["text", "label"])
    single_words = sum(bool(LABEL.fullmatch(value)) for value in label.values)
    if single_words < USUAL_SHARE * label.rows or not label.is_few or not text.has_phrases:
        return False
    if label.has_label_words or (label.is_numeric and cut.sign != ","):
        return True
    if cut.sign == ",":  # Verse and addresses end in a comma and a word too.
        return label.is_numeric and len(label.distinct) > 1
    return 1 < len(label.distinct) <= label.rows / 2


def _unquoted(text: str) -> str:
    inside = text[1:-1]
    is_quoted = len(text) > 1 and text[0] == text[-1] == '"' and '"' not in inside.replace('""', "")
    return inside.replace('""', '"') if is_quoted else text
