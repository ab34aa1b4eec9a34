"""The device that a run trains on, its precision and speed, and the other ranks."""

import ctypes
import os
import platform
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from statistics import median
from typing import Any, TypeVar

import torch
from torch import distributed, nn

from ...plugins.events import Job
from ..models.record import GATES, Architecture, Cell
from ..networks.base import recurrent, run_recurrent
from ..runtimes.torch_device import backend_of, torch_device
from ..system.devices import Device

T = TypeVar("T")
TRIALS = 15


class Machine:
    """Under `torchrun`, one rank of several. The first leads: it decides, reports and saves."""

    def __init__(self, device: torch.device) -> None:
        self.ranks = int(os.environ.get("WORLD_SIZE", 1)) if "RANK" in os.environ else 1
        self.rank = int(os.environ["RANK"]) if self.ranks > 1 else 0
        if self.ranks > 1 and device.type == "cuda":
            device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
            torch.cuda.set_device(device)
        if self.ranks > 1 and not distributed.is_initialized():
            nccl = device.type == "cuda" and distributed.is_nccl_available()
            distributed.init_process_group("cpu:gloo,cuda:nccl" if nccl else "gloo")
        self.device = device
        self._threads = torch.get_num_threads()
        self.cuda = device.type == "cuda"
        self.bf16 = device.type == "cpu" and _has_native_bf16()

    @classmethod
    def start(cls, asked: Device) -> Job["Machine"]:
        torch.set_flush_denormal(True)
        _keep_freed_memory()
        return cls((yield from torch_device(asked)))

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def describe(self) -> str:
        precision = "fp16" if self.cuda else "bf16" if self.bf16 else "fp32"
        count = torch.get_num_threads()
        threads = f", {count} thread{'s' * (count > 1)}" if self.device.type == "cpu" else ""
        ranks = f", {self.ranks} ranks" if self.ranks > 1 else ""
        return f"{backend_of(self.device).provider}{threads}, {precision}{ranks}"

    def autocast(self) -> AbstractContextManager[Any]:
        """cuDNN's recurrent layers run in fp16 whatever is asked for, so ask for that."""
        if self.cuda:
            return torch.autocast("cuda", torch.float16)
        return torch.autocast("cpu", torch.bfloat16, enabled=self.bf16)

    def agree(self, value: T) -> T:
        """The leader's `value`, on every rank."""
        if self.ranks == 1:
            return value
        shared = [value]
        distributed.broadcast_object_list(shared, device=torch.device("cpu"))
        return shared[0]

    def parallel(self, module: nn.Module) -> nn.Module:
        if self.ranks == 1:
            return module
        return nn.parallel.DistributedDataParallel(module, broadcast_buffers=False)

    def close(self) -> None:
        torch.set_num_threads(self._threads)
        if self.ranks > 1:
            distributed.destroy_process_group()

    def speed(self, cell: Cell) -> float:
        """Recurrent weights times tokens that all ranks train in a second, from a short trial.

        The trial also sets the number of threads.
        """
        hidden, rows = (1024, 256) if self.cuda else (192, 64)
        shape = Architecture(cell=cell, layers=1, hidden=hidden, embedding_size=32)
        rnn = recurrent(shape, 32, 0).to(self.device)
        inputs = torch.ones(32, rows, 32, device=self.device)

        def trial() -> list[float]:
            times = []
            for _ in range(TRIALS):
                started = time.perf_counter()
                with self.autocast():
                    outputs, _ = run_recurrent(rnn, inputs, ())
                outputs.float().mean().backward()
                outputs[0, 0, 0].item()  # Waits for a GPU to finish.
                times.append(time.perf_counter() - started)
            return times[2:]  # The first ones prepare the kernels.

        times = _with_best_threads(trial) if self.device.type == "cpu" else trial()
        work = GATES[cell] * hidden * (hidden + 32) * 32 * rows
        return self.agree(self.ranks * work / min(times))


def _with_best_threads(trial: Callable[[], list[float]]) -> list[float]:
    """Threads wait for the slowest, so fewer are faster where some cores are busy or weak."""
    best = trial()
    while (threads := torch.get_num_threads()) > 1:
        torch.set_num_threads(threads // 2)
        times = trial()
        if median(times) > 0.95 * median(best):
            torch.set_num_threads(threads)
            break
        best = times
    return best


def _has_native_bf16() -> bool:
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def _keep_freed_memory() -> None:
    """glibc hands large blocks back to the system, so each step would fault its pages in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        set_option = ctypes.CDLL(None).mallopt
        set_option(trim_threshold, 256 << 20)
        set_option(mmap_threshold, 32 << 20)
