"""Prints commands.md from the commands' own definitions."""

import os

from rnnchat.plugins.registry import BUILT_IN, registry
from rnnchat.tui.chat.commands import CHAT_COMMANDS, slash_commands
from rnnchat.tui.commands import commands
from rnnchat.tui.examples import EXAMPLES

os.environ["COLUMNS"] = "100"
print("""# Commands

Made by `python docs/make_commands.py > docs/commands.md`.

Each command is also a slash command in the [chat](chat.md), with the same arguments. Results go to
stdout, progress and notices to stderr. `--json` prints one JSON object a line, the result last.

`MODEL` is a model's name, or the path of a `.safetensors` or `.onnx` file. Without `-m`, a command
takes your newest model of the right kind, or else a starter. [`CORPUS`](corpora.md) is a file, a
folder, a glob, a URL, a corpus name or `-`. Nothing is overwritten without `--force`, and an
option that takes one value is refused if it is given two.

`rnnchat --install-completion` makes Tab complete commands, options, models and corpora in bash,
zsh, fish or PowerShell. It adds to your shell's start-up file, and in PowerShell sets your
execution policy to `Unrestricted`. `rnnchat --show-completion` only prints the script.""")
for name, command in commands().items():
    if registry().find("command", name).package == BUILT_IN:
        print(f"\n## {name}\n\n```text\n{command.help()}\n```")
print("\n## In the chat only\n\n| command | effect | example |\n| --- | --- | --- |")
for name in CHAT_COMMANDS:
    command = slash_commands()[name]
    usage = " ".join([f"/{name}", *(argument.name.upper() for argument in command.arguments)])
    example = f"/{name} {max(EXAMPLES[name], key=bool)}".rstrip()
    print(f"| `{usage}` | {command.summary} | `{example}` |")
