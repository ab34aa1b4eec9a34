import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..source import Input, Reading, Skipped, Source
from .text import pieces

CLOCK = r"\d{1,2}[:.]\d\d"
# `[12:30] ...`, or a phone's `31/12/2026, 12:30 - ...`
STAMPED = re.compile(
    rf"[\u200e\u200f]?(?:\[[^\]\n]{{0,30}}{CLOCK}[^\]\n]{{0,16}}\]"
    rf"|[\d./-]{{6,10}},? {CLOCK}[^-\n]{{0,9}} -)\s*(.*)",
    re.S,
)
SPOKEN = re.compile(r"(?:<([^>\n]{1,40})>|([^:\n*]{1,40}):)\s(.*)", re.S)
ATTACHMENT = re.compile(
    r"\W*(<?(media|image|video|audio|sticker) omitted>?|<attached: .*>)\s*", re.I
)


@dataclass
class ChatLog(Source):
    """Logs of `[time] Name: text` lines. Speakers stay; times and system lines go."""

    name = "chatlog"

    @classmethod
    def claims(cls, item: Input) -> bool:
        lines = list(filter(str.strip, item.head[:8000].split("\n")))
        stamped = filter(None, map(STAMPED.match, lines))
        return sum(bool(SPOKEN.match(line[1])) for line in stamped) >= max(2, 0.3 * len(lines))

    def read(self, item: Input) -> Reading:
        system: list[str] = []
        with item.open() as file:
            yield from pieces(_turns(file, system))
        yield from (Skipped("system line", line) for line in system)


def _turns(lines: Iterable[str], system: list[str]) -> Iterator[str]:
    """A line without a time goes on with the message above it."""
    speaking = False
    for line in filter(str.strip, lines):
        if stamped := STAMPED.match(line):
            spoken = SPOKEN.match(stamped[1])
            speaking = spoken is not None and not ATTACHMENT.fullmatch(spoken[3])
            line = f"{(spoken[1] or spoken[2]).strip()}: {spoken[3]}" if spoken else stamped[1]
        elif re.match(r"\s*(---|===|\*\*\*)", line):
            speaking = False
        if speaking:
            yield line.rstrip() + "\n"
        else:
            system.append(line.strip()[:40])
