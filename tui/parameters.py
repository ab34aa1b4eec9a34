"""A command's options and arguments as plain data, for help, completion and the slash parser."""

from dataclasses import dataclass

# What a value is, by the name of its option or argument. Help shows it, and Tab completes it.
KINDS = {
    "model": "MODEL",
    "from": "MODEL",
    "corpus": "CORPUS",
    "valid": "CORPUS",
    "unlabelled": "CORPUS",
    "file": "FILE",
    "vocab": "FILE",
    "output": "FILE",
    "embeddings": "FILE",
    "preset": "PRESET",
    "tokenizer": "TOKENIZER",
    "sampler": "SAMPLER",
    "source": "SOURCE",
    "name": "NAME",
    "rename": "NAME",
    "time": "TIME",
}


@dataclass(frozen=True)
class Flag:
    names: list[str]
    help: str
    takes_value: bool
    choices: list[str]
    is_number: bool
    owner: type | None
    """The `Options` class that it is a field of."""
    metavar: str | None
    """What its author calls the value."""
    heading: str | None
    """Where its author wants it in the help: Typer's `rich_help_panel`."""
    hidden: bool

    @property
    def kind(self) -> str:
        name = max(self.names, key=len).lstrip("-")
        return "N" if self.is_number else KINDS.get(name, "TEXT")


@dataclass(frozen=True)
class Argument:
    name: str
    help: str
    choices: list[str]
    required: bool
    repeats: bool

    @property
    def kind(self) -> str:
        return KINDS.get(self.name, "TEXT")
