"""Tab completion in bash, zsh, fish and PowerShell. Typer speaks to each; `offer` has the words."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer._click.shell_completion import CompletionItem, get_completion_class
from typer._completion_classes import completion_init
from typer._completion_shared import Shells, _get_shell_name, get_completion_script, install

from ..plugins import Event, Result, UserError
from .command import Command
from .completion import Offer, offer

PROGRAM, VARIABLE = "rnnchat", "_RNNCHAT_COMPLETE"
PROGRAM_OPTIONS = {
    "--version": "Show the version.",
    "--install-completion": "Make Tab complete rnnchat's commands in your shell.",
    "--show-completion": "Print the script that does so.",
}

Shell = Annotated[
    Literal["bash", "zsh", "fish", "powershell", "pwsh"] | None,
    typer.Argument(help="bash, zsh, fish, powershell or pwsh. Default: the one you are in."),
]


def show_completion(shell: Shell = None) -> Iterator[Event]:
    """Print the script that makes Tab complete commands, options and values.

    Example:
        rnnchat --show-completion bash
    """
    name = shell or _current_shell()
    script = get_completion_script(prog_name=PROGRAM, complete_var=VARIABLE, shell=name)
    yield Result({"shell": name, "script": script}, script)


def install_completion(shell: Shell = None) -> Iterator[Event]:
    """Make Tab complete commands, options and values in your shell.

    Example:
        rnnchat --install-completion
    """
    name, path = install(shell or _current_shell(), PROGRAM, VARIABLE)
    summary = f"{name} completion installed in {path}. It works in each new terminal."
    yield Result({"shell": name, "path": str(path)}, summary)


def answer_shell(commands: dict[str, Command]) -> str:
    """The reply to a shell, which has put its request in the environment."""
    completion_init()
    request, _, name = os.environ[VARIABLE].partition("_")
    dialect: Any = get_completion_class(name)
    if dialect is None or request not in ("complete", "source"):
        raise UserError(f"{VARIABLE} is for the shell to set. See `rnnchat --show-completion`.")
    shell = dialect(None, {}, PROGRAM, VARIABLE)
    shell.get_completions = lambda earlier, word: [
        CompletionItem(match, help=description)
        for match, description in _matches(commands, earlier, word).items()
    ]
    return shell.complete() if request == "complete" else shell.source()


def _matches(commands: dict[str, Command], earlier: list[str], word: str) -> dict[str, str]:
    # bash cuts --cell=gru into three words.
    earlier = [typed for typed in earlier if typed != "="]
    start = "" if word == "=" else word
    offered = _offer(commands, earlier, start)
    # A shell that is offered nothing completes files, and knows how to quote them.
    if offered.files and next(glob.iglob(glob.escape(start) + "*"), None):  # noqa: PTH207
        return {}
    return {match: about for match, about in offered.words.items() if match.startswith(start)}


def _offer(commands: dict[str, Command], earlier: list[str], word: str) -> Offer:
    match earlier:
        case [] if word.startswith("-"):
            return Offer(offer(commands["chat"], [], word).words | PROGRAM_OPTIONS)
        case [] | ["help"]:
            return Offer({name: command.summary for name, command in commands.items()})
        case ["--install-completion" | "--show-completion"]:
            return Offer(dict.fromkeys(Shells, ""))
        case [name, *rest] if name in commands:
            return offer(commands[name], rest, word)
        case _:
            return offer(commands["chat"], earlier, word)


def _current_shell() -> str:
    for name in (_get_shell_name(), Path(os.environ.get("SHELL", "")).stem):
        if name in list(Shells):
            return str(name)
    raise UserError(f"Name your shell after the option: one of {', '.join(Shells)}.")
