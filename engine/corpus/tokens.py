"""The token cache: a corpus as a memory-mapped file of ids, with starts and ends of documents."""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from ...plugins import Ids
from ...plugins.events import Job
from ..system import cache
from ..system.files import cache_folder, replacing, write_atomically

CHUNK_TOKENS = 1 << 22
# Pages read through a map stay in the process's memory until it is closed.
READS_PER_MAP = 32


class TokenFile:
    """`notes` holds whatever its maker stored with it, such as the vocabulary."""

    def __init__(self, path: Path, notes: dict[str, Any], checksum: int | None = None) -> None:
        self.path = path
        self.notes = notes
        self.length = path.stat().st_size // 4
        self._map: np.ndarray | None = None
        self._reads = 0
        self.checksum = 0
        self.counts = np.zeros(notes["size"], np.int64)
        starts, offset = [], 0
        for chunk in chunks(path):
            self.checksum = zlib.crc32(chunk.data, self.checksum)
            self.counts += np.bincount(chunk.clip(0, notes["size"] - 1), minlength=notes["size"])
            starts.append(offset + np.flatnonzero(chunk == notes["start"]))
            offset += len(chunk)
        if checksum not in (None, self.checksum):
            raise ValueError("corrupt token file")
        self.bounds: Ids = np.concatenate([*starts, [self.length]])
        """Document `i` is the tokens from `bounds[i]` up to `bounds[i + 1]`."""

    @property
    def documents(self) -> int:
        return len(self.bounds) - 1

    def take(self, positions: Ids) -> Ids:
        if self._map is None or self._reads % READS_PER_MAP == 0:
            self._map = np.asarray(np.memmap(self.path, np.int32, "r"))
        self._reads += 1
        return self._map.take(positions, mode="clip").astype(np.int64)


def cached_tokens(
    digest: str, recipe: Any, package: str, write: Callable[[Path], Job[dict[str, Any]]]
) -> Job[TokenFile]:
    """The ids of the corpus with `digest`, made by `write` unless this recipe has run before."""
    versions = [_version(name) for name in ("rnnchat", package)]
    key = hashlib.sha256(json.dumps([recipe, versions]).encode()).hexdigest()[:16]
    path = cache_folder() / "tokens" / f"{digest}-{key}.ids"
    notes_path = path.with_suffix(".json")
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(notes_path.read_bytes())
        if stored["notes_checksum"] == _checksum(stored["notes"]):
            tokens = TokenFile(path, stored["notes"], stored["checksum"])
            path.touch()
            notes_path.touch()
            return tokens
    with replacing(path) as partial:
        notes = yield from write(partial)
    tokens = TokenFile(path, notes)
    stored = {"notes": notes, "notes_checksum": _checksum(notes), "checksum": tokens.checksum}
    write_atomically(notes_path, json.dumps(stored).encode())
    cache.trim(keep=digest)
    return tokens


def chunks(path: Path) -> Iterator[np.ndarray]:
    with path.open("rb") as file:
        while len(chunk := np.fromfile(file, np.int32, CHUNK_TOKENS)):
            yield chunk


def _checksum(notes: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(notes).encode())


def _version(package: str) -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(package)
    return None
