"""The one form in which rnnchat sees text, whether from a file or a prompt."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

HTML_BREAK = r"<[bB][rR]\s*/?>"


def clean(text: str) -> str:
    """NFC, with `\\n` line ends and no lone surrogates."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.encode("utf-8", "replace").decode())


def breaks_to_newlines(text: str) -> str:
    """Reviews taken from web pages keep their `<br />` tags."""
    return re.sub(HTML_BREAK, "\n", text) if "<" in text else text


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
