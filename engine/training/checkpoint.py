"""What a run keeps on disk so that it can be resumed."""

import io
import zipfile
from dataclasses import dataclass, field
from typing import Any

import torch

from ...plugins import ReadOptions, UserError
from ...plugins.options import Options, flag
from ..models import store
from ..system.files import write_atomically
from .settings import TrainSettings

CHECKPOINT_VERSION = 1


@dataclass
class Run:
    """A run's arguments, and then its state."""

    corpus: list[str]
    settings: TrainSettings
    reading: ReadOptions
    seed: int
    replaces: bool = False
    """Whether an older model of the same name stays until this run finishes."""
    digests: list[str] = field(default_factory=list)
    plan: dict[str, Any] | None = None
    stage: int = 0
    steps: int = 0
    """Of the stages before this one."""
    seconds: float = 0.0
    network: dict[str, Any] | None = None
    trainer: dict[str, Any] | None = None

    def save(self, name: str) -> None:
        plain = {"settings": self.settings.model_dump(), "reading": self.reading.model_dump()}
        buffer = io.BytesIO()
        torch.save({"version": CHECKPOINT_VERSION, **vars(self), **plain}, buffer)
        write_atomically(store.checkpoint_path(name), buffer.getvalue())

    @classmethod
    def load(cls, name: str) -> "Run":
        path = store.checkpoint_path(name)
        if not path.exists():
            state = "has finished" if store.model_path(name).exists() else "has no checkpoint"
            raise UserError(
                f"'{name}' {state}, so there is nothing to resume. "
                "`train CORPUS --from MODEL` trains a finished model further."
            )
        try:
            with zipfile.ZipFile(path) as archive:
                if archive.testzip():
                    raise ValueError("checksum")
            saved = torch.load(path, "cpu", weights_only=True)
            version = saved.pop("version")
        except Exception:  # A broken archive can raise nearly anything.
            raise UserError(
                f"The checkpoint of '{name}' is damaged. Start the run over with --force."
            ) from None
        if version > CHECKPOINT_VERSION:
            raise UserError(f"The checkpoint of '{name}' is from a newer rnnchat. Upgrade rnnchat.")
        saved["settings"] = TrainSettings(**saved["settings"])
        saved["reading"] = ReadOptions(**saved["reading"])
        return cls(**saved)

    def check_unchanged(self, given: Options) -> None:
        own = {**self.settings.model_dump(), **self.reading.model_dump()}
        for name, value in given.model_dump(exclude_defaults=True).items():
            before = (self.plan or {}).get(name) if own[name] is None else own[name]
            if value != before:
                raise UserError(
                    f"This run has {flag(name)} {'unset' if before is None else before}, not "
                    f"{value}. Resume it with no other setting; its checkpoint is intact."
                )
