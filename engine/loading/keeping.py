"""Keeps models open between uses, for a chat or a server."""

import threading
from collections import OrderedDict
from pathlib import Path
from typing import NamedTuple

from ...plugins import Event
from ...plugins.events import Job
from ..models.record import Task
from ..system.devices import nvidia_cards
from ..system.jobs import finish
from .opening import AnyModel, Placement, check_task, loading

MOST_MODELS = 4


class Key(NamedTuple):
    path: Path
    runtime: str
    device: str
    bulk: bool


class Kept(NamedTuple):
    stamp: tuple[int, ...]
    model: AnyModel


class OpenModels:
    """The models used last. Any thread may ask for one, and a replaced file is opened afresh."""

    def __init__(self, most: int = MOST_MODELS) -> None:
        self._most = most
        self._kept: OrderedDict[Key, Kept] = OrderedDict()
        self._lock = threading.Lock()
        # A lock of its own, so that an open model is handed out while another is still loading.
        self._loading = threading.Lock()

    def __len__(self) -> int:
        return len(self._kept)

    def open(
        self,
        path: Path,
        placement: Placement | None = None,
        task: Task | None = None,
        bulk: bool = False,
    ) -> Job[AnyModel]:
        """The same as `loading`, but at once for a model that is open already."""
        placement = placement or Placement()
        # `bulk` changes nothing but the choice of a device.
        bulk = bulk and placement.device == "auto" and bool(nvidia_cards())
        key, stamp = Key(path.absolute(), placement.runtime, placement.device, bulk), _stamp(path)
        model = self._find(key, stamp)
        if model is None:
            events: list[Event] = []  # Yielding under a lock would leave it to the caller's mercy.
            with self._loading:
                model = self._find(key, stamp)
                if model is None:
                    model = finish(loading(path, placement, task, bulk), events.append)
                    self._keep(key, Kept(stamp, model))
            yield from events
        check_task(path, model.record, task)
        return model

    def _find(self, key: Key, stamp: tuple[int, ...]) -> AnyModel | None:
        with self._lock:
            kept = self._kept.get(key)
            if kept is None or kept.stamp != stamp:
                return None
            self._kept.move_to_end(key)
            return kept.model

    def _keep(self, key: Key, kept: Kept) -> None:
        with self._lock:
            self._kept[key] = kept
            self._kept.move_to_end(key)
            while len(self._kept) > self._most:
                self._kept.popitem(last=False)


def _stamp(path: Path) -> tuple[int, ...]:
    """Changes when the file is written again, or another takes its place."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
