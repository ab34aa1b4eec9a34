"""The token cache: a corpus as a memory-mapped file of ids, with starts and ends of documents."""

import hashlib
import json
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from ...plugins import Ids
from ...plugins.events import Job
from ...plugins.storage import CacheEntry
from ..system import cache
from ..system.files import cache_folder

CHUNK_TOKENS = 1 << 22
# Pages read through a map stay in the process's memory until it is closed.
READS_PER_MAP = 32


class TokenFile:
    """`notes` holds whatever its maker stored with it, such as the vocabulary."""

    def __init__(self, entry: CacheEntry) -> None:
        self.path, self.notes = entry.path, entry.notes
        self._entry = entry  # Keeps it from being evicted.
        # Read through this, so that training outlives even a cache folder deleted by hand.
        self._file = self.path.open("rb")
        weakref.finalize(self, self._file.close)
        self._map: np.ndarray | None = None
        self._reads = 0
        size = self.notes["size"]
        self.counts = np.zeros(size, np.int64)
        self.length = 0
        starts = []
        for chunk in chunks(self.path):
            self.counts += np.bincount(chunk, minlength=size)
            starts.append(self.length + np.flatnonzero(chunk == self.notes["start"]))
            self.length += len(chunk)
        self.bounds: Ids = np.concatenate([*starts, [self.length]])
        """Document `i` is the tokens from `bounds[i]` up to `bounds[i + 1]`."""

    @property
    def documents(self) -> int:
        return len(self.bounds) - 1

    def take(self, positions: Ids) -> Ids:
        if self._map is None or self._reads % READS_PER_MAP == 0:
            self._map = np.asarray(np.memmap(self._file, np.int32, "r"))
        self._reads += 1
        return self._map.take(positions, mode="clip").astype(np.int64)


def cached_tokens(
    digest: str, recipe: Any, package: str, write: Callable[[Path], Job[dict[str, Any]]]
) -> Job[TokenFile]:
    """The ids of the corpus with `digest`, made by `write` unless this recipe has run before."""
    versions = [_version(name) for name in ("rnnchat", package)]
    key = hashlib.sha256(json.dumps([recipe, versions]).encode()).hexdigest()[:16]
    entry = CacheEntry(cache_folder() / "tokens" / f"{digest}-{key}.ids")
    if not entry.is_intact():
        with entry.writing() as partial:
            entry.notes = yield from write(partial)
        cache.trim(keep=digest)
    return TokenFile(entry)


def chunks(path: Path) -> Iterator[np.ndarray]:
    with path.open("rb") as file:
        while len(chunk := np.fromfile(file, np.int32, CHUNK_TOKENS)):
            yield chunk


def _version(package: str) -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(package)
    return None
