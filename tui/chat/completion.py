"""What could come next in a slash command."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..command import Command
from ..completion import offer
from .chat import Chat
from .settings import setting_names, setting_values
from .slash import WORD, is_command

LAST_WORD = re.compile(r'(?<= )"[^"]*$|\S*$')
MOST_PATHS = 2000


@dataclass(frozen=True)
class Completion:
    line: str
    """The whole line once it is taken."""
    label: str
    description: str


def complete(line: str, commands: dict[str, Command], chat: Chat) -> list[Completion]:
    found = LAST_WORD.search(line)
    if not is_command(line) or found is None:
        return []
    before, word = line[: found.start()], found[0].removeprefix('"')
    match WORD.findall(before):
        case []:
            candidates = {f"/{name}": command.summary for name, command in commands.items()}
        case ["/help"]:
            candidates = {name: command.summary for name, command in commands.items()}
        case ["/set"]:
            candidates = setting_names()
        case ["/set", setting]:
            candidates = dict.fromkeys(setting_values(setting, chat), "")
        case [slashed, *earlier] if slashed[1:] in commands:
            offered = offer(commands[slashed[1:]], earlier, word)
            candidates = offered.words | (_paths(word) if offered.files else {})
        case _:
            return []
    matching = [label for label in candidates if label.lower().startswith(word.lower())]
    matching.sort(key=lambda label: label != word)
    return [Completion(before + _typed(label), label, candidates[label]) for label in matching]


def _typed(label: str) -> str:
    """A folder stays open for more."""
    quote = '"' if " " in label else ""
    return quote + label + ("" if label.endswith(os.sep) else f"{quote} ")


def _paths(word: str) -> dict[str, str]:
    folder = word[: max(word.rfind("/"), word.rfind(os.sep)) + 1]
    start = word[len(folder) :].lower()
    with (
        suppress(OSError, RuntimeError, ValueError),
        os.scandir(Path(folder).expanduser()) as found,
    ):
        entries = (
            e for e in found if e.name.lower().startswith(start) and (start or e.name[0] != ".")
        )
        names = [e.name + os.sep if e.is_dir() else e.name for e in islice(entries, MOST_PATHS)]
        return {folder + name: "" for name in sorted(names)}
    return {}
