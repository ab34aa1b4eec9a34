"""What to tell someone whose GPU cannot be used."""

import shutil
import subprocess
import sys
from functools import cache
from typing import Literal

Device = Literal["auto", "cpu", "cuda", "mps"]

TORCH_CURE = (
    "Install a CUDA build: `pip install --force-reinstall torch"
    + (" --index-url https://download.pytorch.org/whl/cu130" if sys.platform == "win32" else "")
    + "`, and update the NVIDIA driver if it is old."
)
ONNX_CURE = (
    "Run `pip uninstall -y onnxruntime onnxruntime-gpu`, then "
    '`pip install "onnxruntime-gpu[cuda,cudnn]"`.'
)


@cache
def nvidia_cards() -> list[str]:
    """The names of the cards that the driver sees, whatever the installed wheels can use."""
    tool = shutil.which("nvidia-smi")
    if tool is None:
        return []
    query = [tool, "--query-gpu=name", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    return answer.stdout.strip().splitlines()


def cuda_problem(library: str, cause: str, cure: str) -> str:
    if cards := nvidia_cards():
        return f"{library} cannot use the {cards[0]}: {cause}.\n{cure}"
    return "CUDA needs an NVIDIA GPU and its driver, and none was found. Use --device cpu."
