"""Finds a model's tokens in the text that is on the screen."""

from collections.abc import Iterable, Iterator

# How much text a tokenizer may have dropped between two tokens.
LONGEST_GAP = 200


def locate(pieces: Iterable[str], text: str) -> Iterator[tuple[int, int]]:
    """Where each of a text's tokens stands in it, though they may have lost case and spaces."""
    lowered = _lower(text)
    at = 0
    for piece in pieces:
        sought = _lower(piece.strip(" ") or piece)
        start = lowered.find(sought, at, at + len(sought) + LONGEST_GAP)
        if start < 0:
            yield at, at
        else:
            at = start + len(sought)
            yield start, at


def _lower(text: str) -> str:
    """The Turkish capital I is the one letter whose lower case is longer."""
    return text.replace("İ", "i").lower()
