"""An ONNX Runtime session on a known device."""

import io
import os
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...plugins import UserError
from ..models.file import ModelFile
from ..models.record import damaged
from ..system import cache
from ..system.devices import ONNX_CURE, cuda_problem
from ..system.files import cache_folder, write_atomically
from .protocol import Backend

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read at import.

import onnxruntime as ort

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
FATAL_ONLY = 4
GRAPH_VERSION = 2
# A smaller model lives in one core's cache, where handing work to a second thread costs more.
BYTES_PER_THREAD = 2 << 20


class GraphRunner:
    def __init__(self, graph: bytes, cuda: bool = False, threads: int | None = None) -> None:
        ort.set_default_logger_severity(FATAL_ONLY)
        options = ort.SessionOptions()
        options.log_severity_level = FATAL_ONLY
        options.intra_op_num_threads = threads or min(
            1 + len(graph) // BYTES_PER_THREAD, os.cpu_count() or 1, 4
        )
        # Idle threads must not keep spinning beside the chat or a training run.
        options.add_session_config_entry("session.intra_op.spin_duration_us", "200")
        self.inner = _on_cuda(graph, options) if cuda else _create(graph, options, [CPU])
        provider = self.inner.get_providers()[0]
        self.backend = Backend("onnx", "cuda" if provider == CUDA else "cpu", provider)

    @property
    def metadata(self) -> dict[str, str]:
        return self.inner.get_modelmeta().custom_metadata_map

    def run(self, inputs: dict[str, Any]) -> list[Any]:
        return list(self.inner.run(None, inputs))


def open_export(path: Path, cuda: bool = False) -> GraphRunner:
    try:
        return GraphRunner(path.read_bytes(), cuda)
    except (UserError, OSError):
        raise
    except Exception:  # ONNX Runtime's errors share no base class.
        raise damaged(path.name, "ONNX Runtime cannot load it") from None


def cached_graph(file: ModelFile) -> bytes:
    """A model's graph, built only the first time. Its last four bytes on disk are a checksum."""
    from zlib import crc32

    path = cache_folder() / "graphs" / f"{file.digest}-{GRAPH_VERSION}.graph"
    with suppress(OSError):
        stored = path.read_bytes()
        graph = stored[:-4]
        if graph and crc32(graph).to_bytes(4) == stored[-4:]:
            return graph
    from ..graphs.model import build_graph

    graph = build_graph(file)
    with suppress(OSError):  # A model still runs from a read-only or full disk.
        write_atomically(path, graph + crc32(graph).to_bytes(4))
        cache.trim(keep=file.digest)
    return graph


def _create(graph: bytes, options: Any, providers: list[Any]) -> Any:
    return ort.InferenceSession(graph, options, providers=providers, enable_fallback=False)


def _on_cuda(graph: bytes, options: Any) -> Any:
    """Asking for CUDA can give the CPU without an error, so run once and look."""
    cause = "this build has no CUDA provider"
    if CUDA in ort.get_available_providers():
        try:
            with redirect_stdout(io.StringIO()):
                ort.preload_dlls()
            # TF32 would put the logits further than 1e-4 from the CPU's.
            session = _create(graph, options, [(CUDA, {"use_tf32": "0"}), CPU])
            session.run(None, {given.name: _dummy(given) for given in session.get_inputs()})
            if session.get_providers()[0] == CUDA:
                return session
            cause = "its CUDA or cuDNN libraries are missing or of another version"
        except Exception as error:
            cause = str(error).strip().partition("\n")[0][-160:]
    raise CudaUnavailable(cuda_problem("ONNX Runtime", cause, ONNX_CURE))


class CudaUnavailable(UserError):
    pass


def _dummy(given: Any) -> np.ndarray:
    shape = [size if isinstance(size, int) else 1 for size in given.shape]
    if given.type == "tensor(string)":
        return np.full(shape, "a", object)
    return np.ones(shape, np.int64 if given.type == "tensor(int64)" else np.float32)
