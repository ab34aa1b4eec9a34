"""Arguments that several commands share."""

from typing import Annotated

import typer

ModelName = Annotated[
    str | None,
    typer.Option(
        "--model", "-m", help="A model's name or file. Default: the newest, or else a starter."
    ),
]
NewName = Annotated[str | None, typer.Option("--name", help="What to call the model.")]
Force = Annotated[bool, typer.Option("--force", help="Replace what already has that name.")]
Corpora = Annotated[
    list[str], typer.Argument(metavar="CORPUS...", help="File, folder, URL, corpus name or -.")
]
