"""Turns an exception into the line or two that a user sees."""

import os
import traceback
from collections.abc import Iterator

import typer

from ..plugins import Event, Notice, UserError
from ..plugins.registry import registry


def debugging() -> bool:
    return bool(os.environ.get("RNNCHAT_DEBUG"))


def exit_status(error: BaseException) -> int | None:
    """The status that a command asked to end with, by `sys.exit` or `typer.Exit`."""
    if isinstance(error, typer.Exit):
        return error.exit_code
    if isinstance(error, SystemExit) and isinstance(error.code, int | None):
        return error.code or 0
    return None


def explain(error: BaseException) -> str:
    if debugging():
        return "".join(traceback.format_exception(error)).rstrip()
    if (status := exit_status(error)) is not None:
        return f"The command ended with status {status}."
    if isinstance(error, typer.Abort | KeyboardInterrupt):
        return "The command gave up before it finished."
    if isinstance(error, UserError | SystemExit):
        return str(error)
    if isinstance(error, typer.TyperException):
        return f"{error.format_message()} See --help."
    if blamed := registry().blame(error):
        return blamed
    if isinstance(error, OSError):
        return _explain_os_error(error)
    if isinstance(error, MemoryError) or "out of memory" in str(error).lower():
        return "Out of memory. Use a smaller model, batch or input."
    first_line = str(error).strip().partition("\n")[0]
    return (
        f"Unexpected {type(error).__name__}: {first_line}\n"
        "This is a fault in rnnchat. RNNCHAT_DEBUG=1 shows where."
    )


def _explain_os_error(error: OSError) -> str:
    cause = (error.strerror or str(error)) + (f": {error.filename}" if error.filename else "")
    if isinstance(error, FileNotFoundError | IsADirectoryError):
        return f"{cause}. Check the path."
    return f"{cause}.\nrnnchat needs space and permission there; RNNCHAT_HOME moves what it stores."


def plugin_failures() -> Iterator[Event]:
    for entry in registry().entries:
        if entry.error:
            yield Notice(f"Skipped {entry.name} of the plugin {entry.package}: {entry.error}")
