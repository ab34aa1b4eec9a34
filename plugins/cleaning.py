"""The one form in which rnnchat sees text, whether from a file or a prompt."""

import re
import unicodedata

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
