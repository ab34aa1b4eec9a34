import re
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile
from typing import TextIO

from ..source import PIECE_CHARACTERS, Document, Input, ReadAs, Reading, Skipped, Source
from .lists import has_heading, is_list

GUTENBERG_START = re.compile(r"^\W*START OF TH(?:E|IS) PROJECT GUTENBERG.*\n", re.I | re.M)
GUTENBERG_END = re.compile(r"\W*END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG", re.I)
# GPT-2's tools taught people to part their documents with these.
DOCUMENT_MARK = re.compile(r"\s?<\|(?:end|start)_?of_?text\|>\s*", re.I)
UNITS = {"file": "", "paragraph": ", one document a paragraph", "line": ", one document a line"}


class PlainText(Source):
    """Text and Markdown: one document a file, or one a line if the file is plainly a list."""

    name = "text"

    @classmethod
    def claims(cls, item: Input) -> bool:
        return item.encoding is not None

    def read(self, item: Input) -> Reading:
        header = GUTENBERG_START.search(item.head)
        is_marked = "<|" in item.head and DOCUMENT_MARK.search(item.head)
        unit = item.options.documents
        with item.open() as file:
            lines = _bounded_lines(file)
            if header:
                file.read(header.end())
                lines = takewhile(lambda line: not GUTENBERG_END.match(line), lines)
            if unit:
                parts = _blocks(file) if unit == "file" and not header else lines
                yield from cut(item, parts, "plain text")
            elif not header and not is_marked and is_list(item.head, item.is_one_of_many):
                yield ReadAs("a list, one document a line")
                if has_heading(item.head):
                    yield Skipped("heading", next(filter(str.strip, lines)).strip())
                yield from (Document(line.strip()) for line in lines)
            else:
                yield ReadAs("plain text")
                yield from _marked_documents(lines if header else _blocks(file))


def cut(item: Input, lines: Iterable[str], kind: str) -> Reading:
    """Lines as the documents that --documents asks for. By default they are one."""
    unit = item.options.documents or "file"
    yield ReadAs(kind + UNITS[unit])
    if unit == "line":
        yield from (Document(line.strip()) for line in lines)
    elif unit == "paragraph":
        for blank, paragraph in groupby(lines, str.isspace):
            if not blank:
                yield Document("".join(paragraph).strip())
    else:
        yield from _pieces(lines)


def _pieces(parts: Iterable[str]) -> Iterator[Document]:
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


def _marked_documents(parts: Iterable[str]) -> Reading:
    """One document, or as many as marks part it into."""
    is_open = False
    for piece in _pieces(parts):
        texts = DOCUMENT_MARK.split(piece.text) if "<|" in piece.text else [piece.text]
        if len(texts) > 1:
            yield ReadAs("plain text, parted into documents at <|endoftext|>")
        for at, text in enumerate(texts):
            is_open = is_open and at == 0
            if text.strip() or len(texts) == 1:
                yield Document(text, continues=is_open)
                is_open = True


def _bounded_lines(file: TextIO) -> Iterator[str]:
    return iter(lambda: file.readline(32 * PIECE_CHARACTERS), "")


def _blocks(file: TextIO) -> Iterator[str]:
    return iter(lambda: file.read(PIECE_CHARACTERS) + file.readline(PIECE_CHARACTERS), "")
