"""Tells the user how a corpus was read, and when it looks misread."""

import re
from collections import Counter
from collections.abc import Iterator

from ...plugins import Document, Notice, ReadAs

FIRST_CHARACTERS = 60
MOST_NAMED = 4
# A little of each of many documents is a fairer sample than much of the first.
SAMPLE_CHARACTERS, SAMPLE_OF_EACH = 100_000, 8_000
SUSPICIOUS_SHARE = 0.3
FEWEST_SUSPICIOUS_LINES = 3
SIGNS = {
    "time stamps": (
        re.compile(r"^\W{0,3}(?:.{0,40}?\d[-./년] ?\d.{0,25}?|.{0,40}\[\D{0,4}|)\d?\d:\d\d"),
        "If this is a chat, try --source chatlog, or export it as JSON; "
        "if a table, --source csv and --text-column.",
    ),
    "markup": (
        re.compile(r"</[A-Za-z][\w:.-]*>|<[A-Za-z][\w:.-]* [\w:-]+=[\"']|\\[a-z]{2,}[{\\]"),
        "--source html reads the text inside tags, and --selector picks some of them.",
    ),
    "code or data": (
        re.compile(r"[{}]\W*$|\);$|[\"']: ?[\"'\[{\d]|^\s*[\w.\[\]]+ [-+]?= \S|^\s*def \w+\("),
        "For JSON, try --source json; for a table, name its --text-column.",
    ),
}


class FileRead(ReadAs):
    """Follows the documents of each file. Any other `ReadAs` is a folder's remark."""


class Account:
    """Collects what the sources said they did, and a sample of what they gave."""

    def __init__(self) -> None:
        self._ways: Counter[str] = Counter()
        self._remarks: dict[str, None] = {}
        self._speakers: dict[str, None] = {}
        self._first: str | None = None
        self._sample: list[str] = []
        self.room = SAMPLE_CHARACTERS

    def add_way(self, way: ReadAs) -> None:
        if isinstance(way, FileRead):
            self._ways[way.description] += 1
        else:
            self._remarks[way.description] = None

    def add(self, piece: Document) -> None:
        self._speakers.update(dict.fromkeys(piece.speakers))
        if self.room > 0:
            self._first = self._first or " ".join(piece.text[:SAMPLE_OF_EACH].split())
            if not piece.speakers:
                self._sample.append(piece.text[:SAMPLE_OF_EACH])
            self.room -= min(len(piece.text), SAMPLE_OF_EACH)

    def summary(self, name: str) -> Notice:
        ways = list(self._ways)
        if self._ways.total() > 1:
            ways = [f"{way} ({_files(count)})" for way, count in self._ways.most_common()]
        parts = [_some(ways) or "text", *self._remarks]
        if self._speakers:
            parts.append(f"speakers {_some(list(self._speakers))}")
        first = self._first or ""
        if len(first) > FIRST_CHARACTERS:
            first = first[:FIRST_CHARACTERS] + "…"
        return Notice(f"Read {name} as {'; '.join(parts)}. It begins: {first}")

    def warnings(self) -> Iterator[Notice]:
        """At most one, for the sign that the largest share of the sample shows."""
        lines = [line[:500] for text in self._sample for line in text.split("\n") if line.strip()]
        shares = {}
        for kind, (sign, _) in SIGNS.items():
            marked = list(filter(sign.search, lines))
            is_enough = len(marked) >= min(FEWEST_SUSPICIOUS_LINES, len(lines)) > 0
            shares[kind] = sum(map(len, marked)) / sum(map(len, lines)) if is_enough else 0
        kind = max(shares, key=shares.__getitem__)
        if shares[kind] >= SUSPICIOUS_SHARE:
            yield Notice(
                f"Much of this looks like {kind}, which a model would learn too. {SIGNS[kind][1]} "
                "`rnnchat plugins` lists the sources."
            )


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def _files(count: int) -> str:
    return "1 file" if count == 1 else f"{count:,} files"
