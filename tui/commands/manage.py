"""models, plugins, cache and doctor."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from ...engine import diagnose, summarize
from ...engine.exchange.scaffold import write_plugin
from ...engine.loading.listing import listing
from ...engine.models import store
from ...engine.system import cache
from ...engine.system.files import cache_folder
from ...plugins import Event, Progress, Result, Rows, UserError
from ...plugins.registry import registry
from ..session import Session
from .arguments import Force


def models(
    model: Annotated[str | None, typer.Argument(help="The model to summarise.")] = None,
    *,
    rename: Annotated[str | None, typer.Option(help="Give MODEL this name.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete MODEL.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Delete without asking.")] = False,
    force: Force = False,
    session: Session,
) -> Iterator[Event]:
    """List the models, or summarise, rename or delete one."""
    if model is None:
        if rename or delete:
            raise UserError("Name the model: `models MODEL --rename NEW`, `models MODEL --delete`.")
        yield (yield from listing())
    elif rename is not None:
        path = store.rename(model, rename, force)
        yield Result({"name": path.stem, "path": str(path)}, f"Renamed {model} to {path.stem}.")
    elif delete:
        store.check_deletable(model)
        deleted = yes or force or session.confirm(f"Delete {model}, its checkpoint and its cache?")
        if deleted:
            store.delete(model)
        outcome = "Deleted" if deleted else "Kept"
        yield Result({"name": model, "deleted": deleted}, f"{outcome} {model}.")
    else:
        yield summarize(model)


def plugins(
    action: Annotated[Literal["new"] | None, typer.Argument(help="new: write a plugin.")] = None,
    name: Annotated[str | None, typer.Argument(help="Its name, and its folder's.")] = None,
) -> Iterator[Event]:
    """List the sources, tokenizers, samplers and commands, or write a new plugin."""
    if action:
        if not name:
            raise UserError("Name the plugin: `plugins new NAME`.")
        folder = Path(name).expanduser().absolute()
        write_plugin(folder)
        yield Result({"path": str(folder)}, f"Wrote {folder}. In it: pip install -e . && pytest")
        return
    yield Rows(
        [
            {"name": entry.name, "kind": entry.kind, "package": entry.package}
            | ({"error": entry.error} if entry.error else {"summary": entry.summary})
            for entry in sorted(registry().entries, key=lambda e: (bool(e.error), e.kind))
        ]
    )


def cache_(
    clear: Annotated[bool, typer.Option("--clear", help="Empty it. No model is lost.")] = False,
) -> Iterator[Event]:
    """Show or clear the cache of tokens, graphs and downloads."""
    if clear:
        cache.clear()
    sizes = cache.sizes()
    parts = ", ".join(f"{part} {size / 1e6:,.1f} MB" for part, size in sizes.items())
    yield Result(
        {
            "path": str(cache_folder()),
            "bytes": sum(sizes.values()),
            "limit": cache.limit(),
            **sizes,
        },
        f"{cache_folder()}\n{parts}; limit {cache.limit() / 1e9:g} GB",
    )


def doctor() -> Iterator[Event]:
    """Show versions, and the device that each runtime really gets."""
    yield Progress("Trying the runtimes")
    yield diagnose()
