import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from ...errors import UserError
from ...source import Input, Reading, Source
from .columns import Row, columns_of, label_like
from .header import find_header
from .names import has_text_name, names_a_dialogue
from .rows import read_rows, usual_width

SEPARATORS = "\t;,|"
DECLARED = re.compile(r'"?sep=(.)"?\n')
QUOTED = re.compile(r'"(?:[^"]|"")*+"')
OPEN_QUOTE = re.compile(r'(?:^|\t)"(?:[^"]|"")*+\Z')
LONGEST_CELL = 2**31 - 1
# A score is the share of rows that have the usual width. Prose has commas, but hardly tabs.
LEAST_SCORE, TAB_BONUS = 0.6, 0.25


@dataclass
class Delimited(Source):
    """CSV and TSV, with any separator."""

    name = "csv"
    separator: str | None = None

    @classmethod
    def claims(cls, item: Input) -> bool:
        """Verse has commas too, so under another ending it takes a header, or tabs and labels."""
        if item.suffix in (".csv", ".tsv", ".tab"):
            return item.encoding is not None
        start = item.head[:16_000]
        if "\t" not in start and not re.search(r"\A[^\n]{0,200}[,;|]", start):
            return False
        separator, rows = _sniff(start)
        if separator is None or len(rows) < 2:
            return False
        first, header = find_header(item, rows)
        if header and _is_known(header) and (separator == "\t" or first == 1):
            return True
        body = [row for row in rows[first:] if len(row) > 1]
        columns = columns_of(body, [""] * usual_width(body))
        filled = [column for column in columns if len(column.values) > column.rows / 2]
        return separator == "\t" and len(filled) > 1 and bool(label_like(filled))

    def read(self, item: Input) -> Reading:
        declared = DECLARED.match(item.head)
        given = "\t" if self.separator in ("tab", "\\t") else self.separator
        separator, sample = _sniff(item.head, given or (declared[1] if declared else SEPARATORS))
        separator = given or separator or "\t"
        width = usual_width(sample)
        csv.field_size_limit(LONGEST_CELL)
        with item.open() as file:
            if declared:
                file.readline()
            rows = (
                _tab_rows(file, width) if separator == "\t" else _quoted_rows(item, file, separator)
            )
            yield from read_rows(item, rows, separator)


def _sniff(text: str, separators: str = SEPARATORS) -> tuple[str | None, list[Row]]:
    """The separator that gives the most rows of one width, and those rows. None for one column."""
    best: tuple[float, str | None, list[Row]] = (LEAST_SCORE, None, [])
    for separator in filter(text.__contains__, separators):
        quoting = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
        rows = list(
            csv.reader(io.StringIO(text.replace("\0", "")), delimiter=separator, quoting=quoting)
        )
        rows = rows[:-1] if len(rows) > 20 else rows  # The last may be cut short.
        widths = Counter(len(row) for row in rows if any(row))
        width, count = max(
            widths.items(), key=lambda entry: (entry[0] > 1, entry[1]), default=(1, 0)
        )
        score = count / max(1, widths.total())
        if any(len(row) > 1 and _is_known(row) for row in rows[:10]):
            score += 1
        if rows and len(rows[0]) == 1 and has_text_name(rows[0]):
            score -= 1  # Under a header of one column, separators are just punctuation.
        if separator == "\t":
            score += TAB_BONUS
        if width > 1 and score > best[0]:
            best = score, separator, rows
    return best[1:]


def _is_known(header: Row) -> bool:
    return has_text_name(header) or names_a_dialogue(header)


def _quoted_rows(item: Input, lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Strict, because an unclosed quote would swallow the rows after it without a sign."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield row
            line = reader.line_num + 1
    except csv.Error:
        raise UserError(
            f"A quote on line {line:,} of {item.name} is not closed as CSV requires. "
            'Put that cell in quotes, and double the quotes inside it ("").'
        ) from None


def _tab_rows(lines: Iterable[str], width: int) -> Iterator[Row]:
    """Most TSV files quote nothing, so a quote joins lines only if they are not rows already."""
    held = ""
    for line, following in pairwise(chain(lines, ["\t" * width])):
        line, held = held + line, ""
        if '"' not in line:
            yield line.removesuffix("\n").split("\t")
            continue
        incomplete = min(line.count("\t"), following.count("\t")) < width - 1 or width == 1
        if (
            incomplete
            and following != "\t" * width
            and len(line) < 100_000
            and OPEN_QUOTE.search(line)
        ):
            held = line
            continue
        parts = re.findall(r'(?:^|\t)("(?:[^"]|"")*+"(?=\t|\Z)|[^\t]*)', line.removesuffix("\n"))
        parts = parts if len(parts) == width else line.removesuffix("\n").split("\t")
        yield [p[1:-1].replace('""', '"') if QUOTED.fullmatch(p) else p for p in parts]
