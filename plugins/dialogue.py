"""Turns of a conversation, and how they become documents."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from .cleaning import clean
from .events import Event
from .source import PIECE_CHARACTERS, Document, Skipped, Turn

# Apps put these around names and numbers to fix the direction of writing.
DIRECTION_MARKS = dict.fromkeys(
    map(ord, "\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff")
)
NAMELESS = "Someone"


def transcribe(
    reading: Iterable[Document | Turn | Skipped | Event], rename: Callable[[str], str] = str
) -> Iterator[Document | Skipped | Event]:
    """Each conversation as one document of `Name: text` lines. All else passes through."""
    name_of = cache(lambda speaker: rename(_plain_name(speaker)))
    lines: list[str] = []
    speakers: dict[str, None] = {}
    size, continues = 0, False

    def piece() -> Iterator[Document]:
        if lines:
            yield Document("".join(lines), continues=continues, speakers=tuple(speakers))
        lines.clear()
        speakers.clear()

    for found in reading:
        if not isinstance(found, Turn):
            if size and isinstance(found, Document):
                yield from piece()
                size, continues = 0, False
            yield found
            continue
        if found.opens:
            yield from piece()
            size, continues = 0, False
        text = _without_blank_lines(found.text)
        if not text:
            yield Skipped("blank")
            continue
        if size >= PIECE_CHARACTERS:
            yield from piece()
            size, continues = 0, True
        name = name_of(found.speaker)
        speakers[name] = None
        lines.append(f"{name}: {text}\n")
        size += len(lines[-1])
    yield from piece()


def _plain_name(speaker: str) -> str:
    """One line with no colon. WhatsApp puts `~` before a name that is not among the contacts."""
    words = clean(speaker).translate(DIRECTION_MARKS).replace(":", " ").split()
    return " ".join(words).lstrip("~ ") or NAMELESS


def _without_blank_lines(text: str) -> str:
    if text.isprintable():
        return text.strip()
    lines = map(str.rstrip, text.translate(DIRECTION_MARKS).splitlines())
    return "\n".join(filter(None, lines)).strip()
