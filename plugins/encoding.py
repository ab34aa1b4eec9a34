"""Which encoding turns a file's bytes into text."""

import re
from pathlib import Path

BLOCK_BYTES = 64 << 10
ENOUGH_EVIDENCE_BYTES = 8 << 20
CONTEXT_BYTES = 1000
NOT_PLAIN_ASCII = re.compile(rb"[^\t-\r -~]")
# A log with colour codes is still text.
TERMINAL_CODES_AS_SPACES = bytes.maketrans(b"\a\b\x1b", b"   ")


def encoding_of(data: bytes) -> str | None:
    """None for bytes that are not text."""
    import chardet

    data = data.translate(TERMINAL_CODES_AS_SPACES)
    return chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True)["encoding"]


def detect_encoding(path: Path) -> str | None:
    """Judged by the start, and by the blocks that are not plain ASCII, however late they come."""
    with path.open("rb") as file:
        evidence = bytearray(file.read(BLOCK_BYTES))
        while len(evidence) < ENOUGH_EVIDENCE_BYTES and (block := file.read(BLOCK_BYTES)):
            may_finish_a_character = not evidence[-4:].isascii()
            if may_finish_a_character or not block.isascii():
                evidence += block
    unusual = NOT_PLAIN_ASCII.search(evidence)
    if unusual is None:
        return "utf-8"
    # chardet weighs the start most, so a long run of ASCII there would drown what follows.
    return encoding_of(bytes(evidence[max(0, unusual.start() - CONTEXT_BYTES) :]))
