"""Weights in less space than float32, and back."""

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, NDArray[np.float32]]
Arrays = dict[str, np.ndarray]
"""Weights as a file stores them."""

SCALES = ".scales"
"""An int8 matrix `NAME` has the scale of each of its rows in `NAME.scales`."""
LARGEST_INT8 = 127
# In a narrower matrix, such as a classifier's n-gram table, the scales would eat up the saving.
INT8_FROM_COLUMNS = 8


def pack(weights: Weights, half: bool, int8: bool) -> Arrays:
    arrays: Arrays = {}
    for name, array in weights.items():
        if int8 and array.ndim == 2 and array.shape[1] >= INT8_FROM_COLUMNS:
            arrays[name], arrays[name + SCALES] = quantize(array)
        elif half and np.abs(array).max(initial=0) <= np.finfo(np.float16).max:
            arrays[name] = array.astype(np.float16)
        else:
            arrays[name] = np.asarray(array, np.float32)
    return {name: np.ascontiguousarray(array) for name, array in arrays.items()}


def unpack(arrays: Arrays) -> Weights:
    weights = {n: array.astype(np.float32) for n, array in arrays.items() if not n.endswith(SCALES)}
    for name, array in weights.items():
        if name + SCALES in arrays:
            np.multiply(array.T, arrays[name + SCALES], out=array.T)
    return weights


def quantize(matrix: np.ndarray, largest: int = LARGEST_INT8) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers up to `largest`, and for each row the scale that turns them into weights."""
    peaks = np.abs(matrix).max(axis=-1).astype(np.float32)
    scales = np.maximum(peaks, 1e-12) / largest
    return np.round(matrix / scales[..., None]).astype(np.int8), scales
