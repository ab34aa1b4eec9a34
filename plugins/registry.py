"""Finds plugins and keeps each one's failures to itself."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata
from typing import Any, Literal

import pluggy

from . import hookspecs, samplers, sources, tokenizers
from .errors import UserError, suggest
from .options import configure, parse_spec
from .sampler import Sampler
from .source import Source
from .tokenizer import Tokenizer

Kind = Literal["source", "tokenizer", "sampler", "command"]
BUILT_IN = "rnnchat"
# Plugins could never take these names. A later built-in gives way, so that an upgrade breaks none.
RESERVED = {
    "source": "url gutenberg stdin named glob folder archive xlsx epub parquet html json "
    "fasttext chatlog csv text",
    "tokenizer": "char word bpe",
    "sampler": "temperature top-k top-p min-p repetition-penalty no-repeat-ngram",
    "command": "train sample next score classify eval corpus "
    "export import models presets plugins cache doctor",
}
BASES: dict[Kind, type | None] = {
    "source": Source,
    "tokenizer": Tokenizer,
    "sampler": Sampler,
    "command": None,
}


@dataclass(frozen=True)
class Entry:
    """One thing that a plugin adds, or failed to add."""

    name: str
    kind: Kind | Literal["plugin"]
    package: str
    factory: Any = None
    error: str | None = None

    @property
    def summary(self) -> str:
        return (self.factory.__doc__ or "").strip().partition("\n")[0] if self.factory else ""


class Registry:
    """Every source, tokenizer, sampler and command, by name."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._packages: dict[str, str] = {}
        for module in (sources, tokenizers, samplers):
            self.register(module, module.__name__, BUILT_IN)

    def register(self, plugin: object, name: str, package: str) -> None:
        """Call the hooks of a module or object, and record what they give."""
        # A manager of its own lets one plugin's bad hook be told apart from the others'.
        manager = pluggy.PluginManager("rnnchat")
        manager.add_hookspecs(hookspecs)
        try:
            manager.register(plugin, name)
            manager.check_pending()
        except Exception as error:
            self._fail(name, package, str(error).partition("\n")[0].replace(repr(plugin), name))
        for kind in BASES:
            try:
                for factories in getattr(manager.hook, f"rnnchat_{kind}s")():
                    for factory in factories:
                        self._add(kind, factory, package)
            except Exception as error:
                self._fail(name, package, f"rnnchat_{kind}s raised {_describe(error)}")

    def load_installed(self) -> None:
        for point in sorted(metadata.entry_points(group="rnnchat"), key=lambda point: point.name):
            package = point.dist.name if point.dist else point.module
            try:
                plugin = point.load()
            except (Exception, SystemExit) as error:
                self._fail(point.name, package, f"importing it raised {_describe(error)}")
            else:
                self.register(plugin, point.name, package)

    def working(self, kind: Kind) -> dict[str, Entry]:
        return {e.name: e for e in self.entries if e.kind == kind and e.error is None}

    def find(self, kind: Kind, name: str) -> Entry:
        working = self.working(kind)
        if name in working:
            return working[name]
        broken = sorted({entry.package for entry in self.entries if entry.error})
        hint = f" ({', '.join(broken)} failed to load: see `rnnchat plugins`.)" if broken else ""
        raise UserError(f"There is no {kind} '{name}'. {suggest(name, working)}{hint}")

    def create(self, kind: Kind, spec: str, options: Mapping[str, Any] | None = None) -> Any:
        """An instance for `NAME[:key=value,...]`."""
        name, typed = parse_spec(spec)
        return configure(self.find(kind, name).factory, name, {**(options or {}), **typed})

    def blame(self, error: BaseException) -> str | None:
        """A message naming the installed plugin whose code raised `error`, if one did."""
        for frame, _ in traceback.walk_tb(error.__traceback__):
            if package := self._packages.get(frame.f_globals.get("__name__", "")):
                return f"The plugin {package} failed: {_describe(error)}"
        return None

    def _add(self, kind: Kind, factory: Any, package: str) -> None:
        base = BASES[kind]
        if base is None:
            name = factory.__name__.rstrip("_").replace("_", "-")
        elif isinstance(factory, type) and issubclass(factory, base):
            name = str(getattr(factory, "name", factory.__name__)).lower()
        else:
            raise TypeError(f"{factory!r} is not a subclass of {base.__name__}")
        owner = self.working(kind).get(name)
        if owner and owner.package == BUILT_IN != package and name not in RESERVED[kind].split():
            self.entries[self.entries.index(owner)] = replace(owner, name=f"{BUILT_IN}-{name}")
            owner = None
        error = f"the name is taken by {owner.package}" if owner else None
        self.entries.append(Entry(name, kind, package, factory, error))
        if package != BUILT_IN:
            self._packages[factory.__module__] = package

    def add_built_in_commands(self, plugin: object) -> None:
        """Commands live in a layer above and arrive last, but are registered as if first."""
        installed = [e for e in self.entries if e.kind == "command" and e.package != BUILT_IN]
        self.entries = [entry for entry in self.entries if entry not in installed]
        self.register(plugin, "commands", BUILT_IN)
        for entry in installed:
            self._add("command", entry.factory, entry.package)

    def _fail(self, name: str, package: str, error: str) -> None:
        self.entries.append(Entry(name, "plugin", package, error=error))


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


@cache
def registry() -> Registry:
    """The built-in and installed plugins."""
    found = Registry()
    found.load_installed()
    return found
