"""Finds a table's header, and which of its columns hold the text and the label."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import mean

from ...cleaning import clean
from ...errors import UserError
from ...source import Input

Row = list[str]

# In order of preference.
TEXT_NAMES = (
    "text|review|reviewtext|reviewbody|document|sentence|본문|리뷰|리뷰내용|텍스트|문장|후기",
    "content|body|comment|commenttext|message|tweet|phrase|feedback|내용|댓글|감상평|메시지",
)
LABEL_NAMES = (
    "label|labels|sentiment|polarity|레이블|라벨|감정|감성|긍부정",
    "class|category|target|liked|분류|범주|카테고리",
    "rating|stars|starrating|score|overall|평점|별점|점수",
)
NUMBER = re.compile(r"[-+]?[\d.,:/ T-]*\d")
ROWS_ABOVE_HEADER = 20


@dataclass(frozen=True)
class Layout:
    first_row: int
    header: Row | None
    width: int
    text: int
    label: int | None
    doubt: str | None = None
    """Why there is no label column, though there might be one."""


def find_layout(item: Input, sample: list[Row], has_header: bool = False) -> Layout:
    first, header = (1, sample[0]) if has_header else find_header(item, sample)
    body = [row for row in sample[first:] if any(map(str.strip, row))]
    usual = Counter(map(len, body)).most_common(1)[0][0] if body else 1
    width = len(header) if header else usual
    columns = [[row[at].strip() for row in body if at < len(row)] for at in range(width)]
    columns = [list(filter(None, column)) for column in columns]
    names = [name.strip() or str(at + 1) for at, name in enumerate(header or [""] * width)]
    listing = f"The columns of {item.name} are: {', '.join(names[:30])}."

    def chosen(wanted: str, flag: str) -> int:
        keys = [_key(name) for name in names]
        if _key(wanted) in keys:
            return keys.index(_key(wanted))
        if wanted.isdecimal() and 1 <= int(wanted) <= width:
            return int(wanted) - 1
        raise UserError(f"There is no column '{wanted}' for {flag}. {listing}")

    options = item.options
    label = chosen(options.label_column, "--label-column") if options.label_column else None
    if options.text_column:
        text = chosen(options.text_column, "--text-column")
    else:
        others = [at for at in range(width) if at != label]
        unnamed = [at for at in others if not _named(names, LABEL_NAMES, [at])] or others
        texts = _named(names, TEXT_NAMES, others)
        texts = texts if len(texts) == 1 else _text_like(columns, texts or unnamed)
        if len(texts) != 1:
            raise UserError(f"{listing} Say which holds the text with --text-column.")
        (text,) = texts
    if label is not None:
        return Layout(first, header, width, text, label)
    others = [at for at in range(width) if at != text]
    labels = _named(names, LABEL_NAMES, others) or label_like(columns, others)
    if len(labels) > 1:
        doubt = f"{listing} Several could be the label; to use one, name it with --label-column."
        return Layout(first, header, width, text, None, doubt)
    return Layout(first, header, width, text, labels[0] if labels else None)


def find_header(item: Input, sample: list[Row]) -> tuple[int, Row | None]:
    """The first row of data, and the header above it if there is one. Titles come before both."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in sample]
    if not any(filled):
        return 0, None
    usual = Counter(filter(None, filled)).most_common(1)[0][0]
    asked = [_key(name) for name in (item.options.text_column, item.options.label_column) if name]
    known = "|".join(
        [*TEXT_NAMES, *LABEL_NAMES, *(re.escape(n) for n in asked if not n.isdecimal())]
    )
    for at, row in enumerate(sample[:ROWS_ABOVE_HEADER]):
        is_named = any(re.fullmatch(known, _key(cell)) for cell in row)
        is_alone = usual == 1 and any(filled[:at]) and filled[at] == 1 and filled[at - 1]
        if (
            is_named
            and filled[at] >= min(2, usual)
            and not is_alone
            and _is_header(sample, at, named=True)
        ):
            return at + 1, row
    at = next(at for at, count in enumerate(filled) if count >= max(min(2, usual), usual - 1))
    return (at + 1, sample[at]) if _is_header(sample, at, named=False) else (at, None)


def label_like(columns: list[list[str]], candidates: list[int]) -> list[int]:
    """Columns of a few short values. One that never varies counts only if no other does."""

    def is_few(values: list[str]) -> bool:
        distinct = {value.casefold() for value in values}
        return (
            0
            < len(distinct)
            <= max(2, len(values) / 2 if len(values) < 40 else min(200, len(values) / 5))
            and max(map(len, distinct)) <= 40
        )

    few = [at for at in candidates if is_few(columns[at])]
    return [at for at in few if len(set(columns[at])) > 1] or few


def has_text_name(row: Row) -> bool:
    return bool(_named(row, TEXT_NAMES, list(range(len(row)))))


def _is_header(sample: list[Row], at: int, named: bool) -> bool:
    """Short words, above numbers, sentences, or repeated values that are not those words."""
    cells = [cell.strip() for cell in sample[at]]
    evidence = named
    for column, cell in enumerate(cells):
        below = [
            r[column].strip().casefold()
            for r in sample[at + 1 :]
            if column < len(r) and r != sample[at]
        ]
        below = list(filter(None, below))
        repeats = bool(label_like([below], [0]))
        if not named and (
            len(cell) > 30 or cell.endswith((".", "!", "?")) or NUMBER.fullmatch(cell)
        ):
            return False
        if repeats and cell.casefold() in below:
            return False
        above_prose = len(cells) > 1 and " " not in cell and all(" " in text for text in below)
        evidence |= len(below) > 2 and (repeats or above_prose or all(map(NUMBER.fullmatch, below)))
    return evidence


def _named(names: list[str], tiers: tuple[str, ...], candidates: list[int]) -> list[int]:
    found = ([at for at in candidates if re.fullmatch(tier, _key(names[at]))] for tier in tiers)
    return next(filter(None, found), [])


def _text_like(columns: list[list[str]], candidates: list[int]) -> list[int]:
    """The column with the most letters, and any that comes close."""

    def letters(values: list[str]) -> float:
        prose = [value for value in values[:200] if "://" not in value[:10]]
        return mean(sum(map(str.isalpha, value)) for value in prose) if prose else 0

    varied = [at for at in candidates if at not in label_like(columns, [at])] or candidates
    amounts = {at: letters(columns[at]) for at in varied}
    return [at for at, amount in amounts.items() if amount >= max(amounts.values()) / 2]


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", clean(name)).casefold()
