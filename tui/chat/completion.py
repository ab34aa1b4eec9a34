"""What could come next in a slash command."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ...engine.models import store
from ...engine.training.settings import presets
from ...plugins.registry import registry
from ..command import Command
from .commands import setting_names
from .slash import is_command

LAST_WORD = re.compile(r'(?<= )"[^"]*$|\S*$')
MOST_PATHS = 2000


@dataclass(frozen=True)
class Completion:
    line: str
    """The whole line once it is taken."""
    label: str
    description: str


def complete(line: str, commands: dict[str, Command]) -> list[Completion]:
    found = LAST_WORD.search(line)
    if not is_command(line) or found is None:
        return []
    before, word = line[: found.start()], found[0].removeprefix('"')
    if not before:
        candidates = {f"/{name}": command.summary for name, command in commands.items()}
    elif command := commands.get(before.split()[0][1:]):
        candidates = _arguments(command, before.split()[1:], word, commands)
    else:
        return []
    matching = [label for label in candidates if label.lower().startswith(word.lower())]
    matching.sort(key=lambda label: label != word)
    return [Completion(before + _typed(label), label, candidates[label]) for label in matching]


def _typed(label: str) -> str:
    """A folder stays open for more."""
    quote = '"' * (" " in label)
    return quote + label + ("" if label.endswith(os.sep) else f"{quote} ")


def _arguments(
    command: Command, earlier: list[str], word: str, commands: dict[str, Command]
) -> dict[str, str]:
    flags = {name: flag for flag in command.flags for name in flag.names}
    if earlier and (flag := flags.get(earlier[-1])) and flag.takes_value:
        kind = max(flag.names, key=len).lstrip("-")
        return dict.fromkeys(flag.choices, "") or _values(kind, word)
    if word.startswith("-"):
        return {name: flag.help for name, flag in flags.items()}
    if command.name == "set":
        return {} if earlier else setting_names()
    if command.name == "help":
        return {name: known.summary for name, known in commands.items()}
    return (
        _values(command.arguments[0], word) if command.arguments and (word or not earlier) else {}
    )


def _values(kind: str, word: str) -> dict[str, str]:
    if kind in ("model", "from"):
        models = {n: "starter" * store.is_starter(p) for n, p in store.named_paths().items()}
        return models | (_paths(word) if word else {})
    if kind in ("tokenizer", "sampler", "source"):
        return {name: entry.summary for name, entry in registry().working(kind).items()}
    if kind == "preset":
        return dict.fromkeys(presets(), "")
    if kind in ("corpus", "valid"):
        sources = registry().working("source").values()
        return {n: d for s in sources for n, d in s.factory.corpora.items()} | _paths(word)
    return _paths(word) if kind in ("file", "vocab", "output", "embeddings") else {}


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
        names = sorted(folder + e.name + os.sep * e.is_dir() for e in islice(entries, MOST_PATHS))
        return dict.fromkeys(names, "")
    return {}
