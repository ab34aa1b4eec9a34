"""What could come next in a command. The shell and the chat each add the names of files."""

from dataclasses import dataclass, field

from ..engine.models import store
from ..engine.training.settings import presets
from ..plugins.registry import registry
from .command import Command
from .parameters import Argument, Flag


@dataclass(frozen=True)
class Offer:
    words: dict[str, str] = field(default_factory=dict)
    """Each with its description."""
    files: bool = False
    """Whether a file's name would do as well."""


def offer(command: Command, earlier: list[str], word: str) -> Offer:
    """For `word`, which is being typed after the command's name and the `earlier` words."""
    flags = {name: flag for flag in command.flags for name in flag.names}
    awaited: Flag | None = None
    given = 0
    for typed in earlier:
        if awaited:
            awaited = None
        elif typed in flags and flags[typed].takes_value:
            awaited = flags[typed]
        elif not typed.startswith("-"):
            given += 1
    if awaited:
        return _values(awaited, word)
    if word.startswith("-"):
        names = {name: flag.help for name, flag in flags.items() if not flag.hidden}
        return Offer(names | {"--help": "Explain this command, with examples."})
    for place, argument in enumerate(command.arguments):
        if place == given or (argument.repeats and word):
            return _values(argument, word)
    return Offer()


def _values(parameter: Flag | Argument, word: str) -> Offer:
    if parameter.choices:
        return Offer(dict.fromkeys(parameter.choices, ""))
    match parameter.kind:
        case "MODEL":
            named = store.named_paths().items()
            models = {name: "starter" if store.is_starter(path) else "" for name, path in named}
            return Offer(models, files=bool(word))
        case "PRESET":
            return Offer(dict.fromkeys(presets(), ""), files=bool(word))
        case "CORPUS":
            corpora = {}
            for source in registry().working("source").values():
                corpora |= source.factory.corpora
            return Offer(corpora, files=True)
        case "TOKENIZER" | "SAMPLER" | "SOURCE" as kind:
            entries = [entry for entry in registry().entries if entry.kind == kind.lower()]
            return Offer({entry.name: entry.summary for entry in entries if not entry.error})
        case kind:
            return Offer(files=kind == "FILE")
