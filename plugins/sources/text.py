import re
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile
from statistics import median
from typing import TextIO

from ..source import PIECE_CHARACTERS, Document, Input, Reading, Source

GUTENBERG_START = re.compile(r"^\W*START OF TH(?:E|IS) PROJECT GUTENBERG.*\n", re.I | re.M)
GUTENBERG_END = re.compile(r"\W*END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG", re.I)


class PlainText(Source):
    """Text and Markdown: one document a file, or one a line if the file is plainly a list."""

    name = "text"

    @classmethod
    def claims(cls, item: Input) -> bool:
        return item.encoding is not None

    def read(self, item: Input) -> Reading:
        header = GUTENBERG_START.search(item.head)
        unit = item.options.documents or ("line" if not header and is_list(item.head) else "file")
        with item.open() as file:
            lines = _bounded_lines(file)
            if header:
                file.read(header.end())
                lines = takewhile(lambda line: not GUTENBERG_END.match(line), lines)
            if unit == "line":
                yield from (Document(line.strip()) for line in lines)
            elif unit == "paragraph":
                for blank, paragraph in groupby(lines, str.isspace):
                    if not blank:
                        yield Document("".join(paragraph).strip())
            else:
                yield from pieces(lines if header else _blocks(file))


def is_list(text: str) -> bool:
    """Whether every line holds a few words, unlike verse with its stanzas and punctuation."""
    lines = [line.strip() for line in text.strip().split("\n")]
    items = [line for line in lines if line]
    if len(items) < 5:
        return False
    runs = sum(filled for filled, _ in groupby(lines, bool))
    words = [len(line.split()) for line in items]
    return (
        median(words) <= 5
        and sum(len(line) > 80 for line in items) <= 0.02 * len(items)
        and sum(line[-1] in ".,;:!?。" for line in items) <= 0.2 * len(items)
        and (runs <= 1 + 0.1 * len(items) or runs == len(items))
    )


def pieces(parts: Iterable[str]) -> Iterator[Document]:
    """One document made of `parts`, in pieces of bounded size."""
    held: list[str] = []
    size, continues = 0, False
    for part in parts:
        if size >= PIECE_CHARACTERS:
            yield Document("".join(held), continues=continues)
            held, size, continues = [], 0, True
        held.append(part)
        size += len(part)
    yield Document("".join(held), continues=continues)


def _bounded_lines(file: TextIO) -> Iterator[str]:
    return iter(lambda: file.readline(32 * PIECE_CHARACTERS), "")


def _blocks(file: TextIO) -> Iterator[str]:
    return iter(lambda: file.read(PIECE_CHARACTERS) + file.readline(PIECE_CHARACTERS), "")
