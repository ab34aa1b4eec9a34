import os
from collections.abc import Iterator
from pathlib import Path

from ..errors import UserError
from ..source import Document, Input, Reading, Skipped, Source

SYSTEM_NAMES = {"__macosx", "__pycache__", "desktop.ini", "thumbs.db"}


class Folder(Source):
    """Every file under a folder. Two or more subfolders give their names as labels."""

    name = "folder"
    container = True

    @classmethod
    def claims(cls, item: Input) -> bool:
        return item.path.is_dir()

    def read(self, item: Input) -> Reading:
        subfolders = [p for p in item.path.iterdir() if p.is_dir() and not _is_hidden(p.name)]
        for path in _walk(item.path):
            inside = path.relative_to(item.path)
            label = inside.parts[0] if len(subfolders) >= 2 and len(inside.parts) > 1 else None
            for found in read_member(item, path, str(Path(item.name, inside))):
                if isinstance(found, Document) and found.label is None:
                    found.label = label
                yield found


def read_member(item: Input, path: Path, name: str) -> Reading:
    """One file among many: if it cannot be read, it is reported and the others still count."""
    if _is_hidden(path.name):
        yield Skipped("hidden", name)
    elif not path.is_file():
        yield Skipped("not a file", name)
    else:
        try:
            yield from item.read(path, name)
        except (UserError, OSError) as error:
            yield Skipped("unreadable", str(error))


def _walk(root: Path) -> Iterator[Path]:
    """Files in a fixed order. A hidden folder is named, but not entered."""
    for folder, subfolders, files in os.walk(root):
        hidden = [name for name in subfolders if _is_hidden(name)]
        subfolders[:] = sorted(set(subfolders) - set(hidden))
        yield from (Path(folder, name) for name in sorted(files + hidden))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in SYSTEM_NAMES
