"""What training changes in the whole process, and puts back for the program that called it."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch

# The options of glibc's mallopt.
TRIM_THRESHOLD, MMAP_THRESHOLD, MMAP_MAX = -1, -3, -4
WHILE_TRAINING = {TRIM_THRESHOLD: 1 << 30, MMAP_MAX: 0}
# glibc cannot say what was set before. These are the values that it drifts to by itself.
AFTERWARDS = {TRIM_THRESHOLD: 64 << 20, MMAP_THRESHOLD: 32 << 20, MMAP_MAX: 65_536}
OMP_PAUSE_SOFT = 1


@contextmanager
def own_torch_settings(device: torch.device) -> Iterator[None]:
    """A run sets the seed, the number of threads and the denormal mode."""
    threads, flushed = torch.get_num_threads(), _flushes_denormals()
    # Fading gradients become denormal numbers, on which a CPU is a hundred times slower.
    _flush_denormals(True)
    try:
        with torch.random.fork_rng(None if device.type != "cpu" else [], device_type=device.type):
            yield
    finally:
        torch.set_num_threads(threads)
        _flush_denormals(flushed)


def seed_torch(seed: int, device: torch.device) -> None:
    """`torch.manual_seed` also seeds every GPU, which a run on the CPU has no need to touch."""
    if device.type == "cpu":
        torch.default_generator.manual_seed(seed)
    else:
        torch.manual_seed(seed)


@contextmanager
def reusing_memory() -> Iterator[None]:
    """glibc hands large blocks back to the system, so each step would fault its pages in again.

    With large batches, that takes a third of the time.
    """
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    for option, value in WHILE_TRAINING.items():
        libc.mallopt(option, value)
    try:
        yield
    finally:
        for option, value in AFTERWARDS.items():
            libc.mallopt(option, value)
        libc.malloc_trim(0)


def _flushes_denormals() -> bool:
    """torch has no getter."""
    smallest_normal = torch.tensor(torch.finfo(torch.float32).tiny, dtype=torch.float32)
    return bool(smallest_normal / 2 == 0)


def _flush_denormals(flush: bool) -> None:
    """GNU OpenMP's threads keep the mode that they were born with, so they are made anew."""
    torch.set_flush_denormal(flush)
    if platform.system() == "Linux":
        pause = getattr(ctypes.CDLL(None), "omp_pause_resource_all", None)
        if pause:
            pause(OMP_PAUSE_SOFT)
