"""The `.safetensors` model file: weights, with the record in its metadata."""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from ..system.files import write_atomically
from ..system.limits import check_memory
from .record import METADATA_KEY, Record, damaged
from .shapes import Shapes, weight_shapes

Weights = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class ModelFile:
    """An opened model file. Only its header has been read."""

    path: Path
    record: Record

    @classmethod
    def open(cls, path: Path) -> "ModelFile":
        try:
            with safe_open(path, framework="numpy") as file:
                record = Record.parse(file.metadata(), path.name)
                names = file.keys()
                shapes = {name: tuple(file.get_slice(name).get_shape()) for name in names}
        except SafetensorError as error:
            raise damaged(path.name, str(error).rpartition(": ")[2]) from None
        if record.architecture.layers > len(shapes) or shapes != weight_shapes(record):
            raise damaged(path.name, "its weights do not fit its description")
        return cls(path, record)

    @cached_property
    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]

    def weights(self) -> Weights:
        shapes = weight_shapes(self.record)
        check_memory(16 * count_parameters(shapes), self.path.name, "Close other programs.")
        with safe_open(self.path, framework="numpy") as file:
            weights = {name: np.array(file.get_tensor(name), np.float32) for name in shapes}
        if not are_finite(weights):
            raise damaged(self.path.name, "some weights are not numbers")
        return weights


def save_model(path: Path, record: Record, weights: Weights, half: bool = False) -> None:
    from safetensors.numpy import save

    dtype = np.float16 if half else np.float32
    arrays = {name: np.ascontiguousarray(weights[name], dtype) for name in weight_shapes(record)}
    write_atomically(path, save(arrays, {METADATA_KEY: record.model_dump_json()}))


def count_parameters(shapes: Shapes) -> int:
    return sum(map(math.prod, shapes.values()))


def are_finite(weights: Weights) -> bool:
    return all(np.isfinite(array).all() for array in weights.values())
