"""Finds a model's tokens in the text that is on the screen."""

from collections.abc import Iterable, Iterator


def locate(pieces: Iterable[str], text: str) -> Iterator[tuple[int, int]]:
    """Where each of a text's tokens stands in it, though they may have lost case and spaces."""
    lowered = _lower(text)
    at = 0
    for piece in pieces:
        piece = _lower(piece.strip(" ") or piece)
        found = lowered.find(piece, at, at + len(piece) + 200)
        start, at = (at, at) if found < 0 else (found, found + len(piece))
        yield start, at


def _lower(text: str) -> str:
    """The Turkish capital I is the one letter whose lower case is longer."""
    return text.replace("İ", "i").lower()
