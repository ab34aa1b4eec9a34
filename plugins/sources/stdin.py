import shutil
import sys
from pathlib import Path

from ..source import Input, Reading, Source


class Stdin(Source):
    """Standard input, written `-`, in any format that is known by its content."""

    name = "stdin"
    container = True

    @classmethod
    def claims(cls, item: Input) -> bool:
        return item.location == "-" or item.path.is_fifo()

    def read(self, item: Input) -> Reading:
        with item.scratch() as folder:
            copy = Path(folder, "stdin")
            with copy.open("wb") as file:
                if item.location == "-":
                    shutil.copyfileobj(sys.stdin.buffer, file)
                else:
                    with item.path.open("rb") as pipe:
                        shutil.copyfileobj(pipe, file)
            yield from item.read(copy)
