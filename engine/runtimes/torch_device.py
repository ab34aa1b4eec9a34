"""The device that torch should use."""

import warnings
from contextlib import AbstractContextManager, nullcontext

import torch

from ...plugins import Notice, UserError
from ...plugins.events import Job
from ..system.devices import Device, cuda_problem, nvidia_cards, torch_cure
from .protocol import Backend


def torch_device(asked: Device) -> Job[torch.device]:
    """`auto` stays off MPS, whose recurrent layers have given wrong results."""
    if asked == "mps" and not torch.backends.mps.is_available():
        raise UserError("MPS needs a Mac with Apple silicon. Use --device cpu.")
    if asked in ("cpu", "mps"):
        return torch.device(asked)
    cause = why_no_cuda()
    if cause is None:
        return torch.device("cuda")
    problem = cuda_problem("torch", cause, torch_cure())
    if asked == "cuda":
        raise UserError(problem)
    if nvidia_cards():
        yield Notice(f"Using the CPU. {problem}")
    return torch.device("cpu")


def why_no_cuda() -> str | None:
    if not torch.backends.cuda.is_built():
        return "this is a CPU-only build"
    with warnings.catch_warnings(action="ignore"):
        if not torch.cuda.is_available():
            return "this build does not match the driver"
        try:
            torch.ones(1, device="cuda").add(1).item()
        except RuntimeError as error:
            return str(error).partition("\n")[0]
    return None


def backend_of(device: torch.device) -> Backend:
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()
    return Backend("torch", device.type, name)


def full_precision(device: torch.device) -> AbstractContextManager[None]:
    """cuDNN's default, TF32, would put the logits further than 1e-4 from the CPU's."""
    if device.type != "cuda":
        return nullcontext()
    return torch.backends.cudnn.flags(enabled=True, allow_tf32=False)
