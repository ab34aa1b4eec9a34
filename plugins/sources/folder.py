import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..errors import UserError
from ..events import Progress
from ..source import Document, Input, Reading, Skipped, Source

SYSTEM_NAMES = {"__macosx", "__pycache__", "desktop.ini", "thumbs.db"}
HELD_CHARACTERS, DOCUMENT_OVERHEAD = 32 << 20, 100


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
        yield from _all_or_nothing(replace(item, is_one_of_many=True).read(path, name), name)


def _all_or_nothing(reading: Reading, name: str) -> Reading:
    """A file that breaks gives nothing, unless it was too large to hold back."""
    held = []
    size = documents = 0
    try:
        for found in reading:
            if isinstance(found, Document):
                size += len(found.text) + DOCUMENT_OVERHEAD
                if not found.continues:
                    documents += 1
            if isinstance(found, Progress):
                yield found
                continue
            held.append(found)
            if size > HELD_CHARACTERS:
                yield from held
                held.clear()
    except (KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # A panic in a Rust library is no `Exception`.
        cause = str(error) if isinstance(error, UserError) else f"{name} raised {error!r}"
        if size > HELD_CHARACTERS:
            yield Skipped("read only in part", f"{documents:,} documents are kept. {cause}")
        else:
            yield Skipped("unreadable", cause)
    else:
        yield from held


def _walk(root: Path) -> Iterator[Path]:
    """Files in a fixed order. A hidden folder is named, but not entered."""
    for folder, subfolders, files in os.walk(root):
        hidden = [name for name in subfolders if _is_hidden(name)]
        subfolders[:] = sorted(set(subfolders) - set(hidden))
        yield from (Path(folder, name) for name in sorted(files + hidden))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in SYSTEM_NAMES
