"""The cache of token files, built graphs and downloads. Anything in it can be made again."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from ...plugins import UserError
from .files import cache_folder

DEFAULT_LIMIT_GB = 10
ABANDONED_AFTER_SECONDS = 24 * 3600
PARTS = ("tokens", "graphs", "downloads")


def limit() -> int:
    setting = os.environ.get("RNNCHAT_CACHE_GB", DEFAULT_LIMIT_GB)
    try:
        return int(float(setting) * 1e9)
    except (ValueError, OverflowError):
        raise UserError(f"RNNCHAT_CACHE_GB should be a number, not {setting}.") from None


def entries(part: str) -> list[Path]:
    return [path for path in (cache_folder() / part).glob("*") if path.is_file()]


def sizes() -> dict[str, int]:
    return {part: sum(path.stat().st_size for path in entries(part)) for part in PARTS}


def forget(key: str) -> None:
    """Remove every entry made from the corpus or model with this digest."""
    for part in PARTS:
        for path in entries(part):
            if path.name.startswith(key):
                _remove(path)


def clear() -> None:
    for part in PARTS:
        for path in (cache_folder() / part).glob("*"):
            _remove(path)


def trim(keep: str) -> None:
    """Drop the least recently used entries until the cache fits its limit."""
    excess = sum(sizes().values()) - limit()
    paths = [path for part in PARTS for path in (cache_folder() / part).glob("*")]
    for path in sorted(paths, key=lambda path: path.stat().st_mtime):
        if path.is_dir() or path.suffix == ".partial":
            if time.time() - path.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                _remove(path)
        elif excess > 0 and not path.name.startswith(keep):
            excess -= path.stat().st_size
            _remove(path)


def _remove(path: Path) -> None:
    # Windows cannot delete a file that another run has open; a later trim will.
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
