"""The slash commands that only make sense in the chat."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer

from ...engine import Placement, summarize
from ...engine.system.files import refuse_overwrite, write_atomically
from ...plugins import Event, Notice, Result, Rows, UserError
from ...plugins.errors import suggest
from ...plugins.events import Job
from ..command import Function
from ..commands.arguments import Force
from ..safety import printable
from .chat import Chat
from .events import Cleared, Copied, Left, StopAsked, Undone
from .preferences import Preferences

KEYS = {
    "Enter / Ctrl+J": "Send / start a new line.",
    "Tab": "Take the likeliest next word, or complete a command.",
    "Up / Down": "Earlier lines.",
    "Left / Right": "On an empty line, select a token of the last reply. A click does too.",
    "Esc / Ctrl+C": "Stop the reply, or else the training.",
    "F2 / F3": "The next-words panel / colours.",
    "PgUp / PgDn": "Scroll.",
    "Ctrl+D": "Leave.",
}


def load(
    model: Annotated[str, typer.Argument(help="A model's name or file.")],
    *,
    placement: Placement,
    chat: Chat,
) -> Iterator[Event]:
    """Talk to another model."""
    yield from chat.use(model, placement if placement.model_fields_set else None)
    yield Notice(f"Now talking to {chat.model and chat.model.name}.")


def set_(
    name: Annotated[str, typer.Argument(help="A setting. Without one, all are listed.")] = "",
    value: Annotated[str, typer.Argument(help="Its new value, or `default`.")] = "",
    *,
    chat: Chat,
) -> Iterator[Event]:
    """Change a setting, such as `temperature 0.7` or `speaker ROMEO`."""
    if not value:
        name, _, value = name.partition("=")
    fields = Preferences.model_fields
    field = name.lower().lstrip("-").replace("-", "_")
    if name and field not in fields:
        raise UserError(f"There is no setting {name}. {suggest(name, setting_names())}")
    if value := value.strip(" "):
        values = chat.preferences.model_dump(exclude={field})
        if value.lower() not in ("default", "none"):
            values[field] = _typed(field, value)
        changed = Preferences(**values)
        changed.chain()
        chat.preferences = changed
        changed.save()
    shown = {key: None if value == [] else value for key, value in chat.preferences}
    yield Rows(
        [
            {"setting": key.replace("_", "-"), "value": shown[key], "": fields[key].description}
            for key in ([field] if name else fields)
        ]
    )


def setting_names() -> dict[str, str]:
    fields = Preferences.model_fields.items()
    return {name.replace("_", "-"): field.description or "" for name, field in fields}


def _typed(field: str, value: str) -> Any:
    if field == "theme":
        from textual.theme import BUILTIN_THEMES

        theme = f"textual-{value}" if value in ("dark", "light") else value
        if theme not in BUILTIN_THEMES:
            raise UserError(f"There is no theme {value}. {suggest(value, BUILTIN_THEMES)}")
        return theme
    if get_origin(Preferences.model_fields[field].annotation) is list:
        return value.split() if field == "sampler" else [value.replace("\\n", "\n")]
    return value.rstrip(":") if field == "speaker" else value


def show(*, chat: Chat) -> Iterator[Event]:
    """Describe the current model and the settings that you have changed."""
    if chat.model:
        yield summarize(chat.model.path)
        yield Result(vars(chat.model.backend) | chat.preferences.model_dump(exclude_defaults=True))


def retry(*, chat: Chat) -> Iterator[Event]:
    """Answer the last message again."""
    line = yield from _take_back(chat)
    yield from chat.say(line, chat.preferences.sampling.model_copy(update={"seed": None}))


def undo(*, chat: Chat) -> Iterator[Event]:
    """Take back the last message and its reply."""
    yield from _take_back(chat)


def _take_back(chat: Chat) -> Job[str]:
    turn = chat.conversation and chat.conversation.undo()
    if not turn:
        raise UserError("There is no message to take back.")
    at = max(at for at, (line, _) in enumerate(chat.transcript) if line == turn.line)
    del chat.transcript[at:]
    yield Undone()
    return turn.line


def clear(*, chat: Chat) -> Iterator[Event]:
    """Forget the conversation and clear the screen."""
    if chat.conversation:
        chat.conversation.turns.clear()
    chat.transcript.clear()
    yield Cleared()


def save(
    file: Annotated[str, typer.Argument(help="Where to write it.")],
    force: Force = False,
    *,
    chat: Chat,
) -> Iterator[Event]:
    """Save the conversation as text."""
    path = Path(file).expanduser()
    refuse_overwrite(path, force)
    text = "".join(f"> {line}\n\n{reply}\n\n" for line, reply in chat.transcript)
    write_atomically(path, printable(text).encode())
    yield Notice(f"Saved to {path}.")


def copy(*, chat: Chat) -> Iterator[Event]:
    """Copy the last reply to the clipboard."""
    if not chat.last_text:
        raise UserError("There is no reply to copy yet.")
    yield Copied(printable(chat.last_text))
    yield Notice("Copied.")


def colors(*, chat: Chat) -> Iterator[Event]:
    """Colour replies by how likely each token was, or stop doing so."""
    chat.toggle("colors")
    yield Notice(f"Colours are {'on' if chat.preferences.colors else 'off'}.")


def stop() -> Iterator[Event]:
    """Stop the training, and keep its best model."""
    yield StopAsked()


def help_(
    command: Annotated[str, typer.Argument(help="A command to explain.")] = "", *, chat: Chat
) -> Iterator[Event]:
    """List the commands and keys."""
    if command:
        yield from chat.handle(f"/{command.lstrip('/')} --help")
        return
    yield Rows([{"command": f"/{name}", "": c.summary} for name, c in chat.commands.items()])
    if chat.interactive:
        yield Rows([{"key": key, "": effect} for key, effect in KEYS.items()])


def quit_() -> Iterator[Event]:
    """Leave."""
    yield Left()


CHAT_COMMANDS: dict[str, Function] = {
    function.__name__.rstrip("_"): function
    for function in (load, set_, show, retry, undo, clear, save, copy, colors, stop, help_, quit_)
}
