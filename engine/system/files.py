"""Where rnnchat keeps things, and how it writes them."""

import os
from pathlib import Path

import platformdirs

from ...plugins import UserError
from ...plugins.storage import PARTIAL, remove_unless_held, replacing, write_atomically

__all__ = [
    "cache_folder",
    "data_folder",
    "refuse_overwrite",
    "remove_leftovers",
    "replacing",
    "write_atomically",
]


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


def remove_leftovers(path: Path) -> None:
    """Delete what killed processes left half-written in place of `path`."""
    for partial in path.parent.glob(f".{path.name}.*{PARTIAL}"):
        remove_unless_held(partial)
