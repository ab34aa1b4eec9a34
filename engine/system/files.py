"""Where rnnchat keeps things, and how it writes them."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from ...plugins import UserError


def data_folder() -> Path:
    home = os.environ.get("RNNCHAT_HOME")
    return Path(home).expanduser() if home else platformdirs.user_data_path("rnnchat", False)


def cache_folder() -> Path:
    if os.environ.get("RNNCHAT_HOME"):
        return data_folder() / "cache"
    return platformdirs.user_cache_path("rnnchat", False)


def refuse_overwrite(path: Path, force: bool) -> None:
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give a file name.")
    if path.exists() and not force:
        raise UserError(f"{path} exists. Choose another name, or replace it with --force.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` only once it is written in full."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def remove_leftovers(path: Path) -> None:
    """Delete what killed processes left half-written in place of `path`."""
    for partial in path.parent.glob(f".{path.name}.*.partial"):
        partial.unlink(missing_ok=True)
