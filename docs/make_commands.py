"""Prints commands.md from the commands' own definitions."""

import os

from rnnchat.engine import Placement
from rnnchat.plugins.registry import BUILT_IN, registry
from rnnchat.tui.chat.chat import Chat
from rnnchat.tui.chat.commands import CHAT_COMMANDS
from rnnchat.tui.commands import commands

os.environ["COLUMNS"] = "100"
print("""# Commands

Made by `python docs/make_commands.py > docs/commands.md`.

Each command is also a slash command in the [chat](chat.md), with the same arguments. Results go to
stdout, progress and notices to stderr. `--json` prints one JSON object a line, the result last.

`MODEL` is a model's name, or the path of a `.safetensors` or `.onnx` file. Without `-m`, a command
takes your newest model of the right kind, or else a starter. [`CORPUS`](corpora.md) is a file, a
folder, a glob, a URL, a corpus name or `-`. Nothing is overwritten without `--force`.""")
for name, command in commands().items():
    if registry().find("command", name).package == BUILT_IN:
        print(f"\n## {name}\n\n```text\n{command.help()}\n```")
print("\n## In the chat only\n\n| command | effect |\n| --- | --- |")
for name in CHAT_COMMANDS:
    command = Chat(None, Placement()).commands[name]
    print(f"| `{' '.join([f'/{name}', *map(str.upper, command.arguments)])}` | {command.summary} |")
