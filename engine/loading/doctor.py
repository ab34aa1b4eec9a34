"""What is installed, and where each runtime really runs."""

import platform
from dataclasses import dataclass
from importlib import metadata

import numpy as np

from ...plugins import Event
from ..runtimes.protocol import Backend
from ..system.devices import ONNX_CURE, TORCH_CURE, cuda_problem, nvidia_cards
from ..system.files import cache_folder, data_folder

PACKAGES = ("rnnchat", "torch", "onnxruntime-gpu", "onnxruntime", "onnx", "numpy", "textual")


@dataclass(frozen=True)
class Diagnosis(Event):
    versions: dict[str, str]
    platform: str
    devices: list[str]
    gpus: list[str]
    runtimes: list[Backend]
    """The best that each got when it was asked for a GPU and made to run."""
    data: str
    cache: str
    problems: list[str]


def diagnose() -> Diagnosis:
    versions = {"python": platform.python_version()}
    versions |= {n: d.version for n in PACKAGES for d in metadata.distributions(name=n)}
    problems = []
    if {"onnxruntime", "onnxruntime-gpu"} <= set(versions):
        problems.append(f"Two ONNX Runtime builds are installed and spoil each other.\n{ONNX_CURE}")
    runtimes = [_try_onnx(problems), _try_torch(problems)]
    return Diagnosis(
        versions,
        platform.platform(),
        sorted({"cpu", *(backend.device for backend in runtimes)}),
        nvidia_cards(),
        runtimes,
        str(data_folder()),
        str(cache_folder()),
        problems,
    )


def _try_onnx(problems: list[str]) -> Backend:
    from ..graphs.builder import Graph
    from ..runtimes.onnx_session import CudaUnavailable, GraphRunner

    # A recurrent node needs cuDNN, which is what is usually missing.
    graph, ones = Graph(), np.ones((1, 4, 1), np.float32)
    outputs = graph("LSTM", graph.input("x", np.float32, [1, 1, 1]), ones, ones, hidden_size=1)
    graph.output("y", outputs, np.float32, [1, 1, 1, 1])
    try:
        return GraphRunner(graph.serialize({}), cuda=bool(nvidia_cards())).backend
    except CudaUnavailable as problem:
        problems.append(str(problem))
        return GraphRunner(graph.serialize({})).backend


def _try_torch(problems: list[str]) -> Backend:
    import torch

    from ..runtimes.torch_device import backend_of, why_no_cuda

    cause = why_no_cuda()
    if cause and nvidia_cards():
        problems.append(cuda_problem("torch", cause, TORCH_CURE))
    return backend_of(torch.device("cpu" if cause else "cuda"))
