"""SOAP (Vyas et al., 2024), on one side only: Adam along the principal axes of a matrix's inputs.

A recurrent state's units are strongly correlated, which plain Adam cannot see. Rotating the output
side as well costs more time than it saves.
"""

from typing import Any

import torch
from torch import Tensor

# The axes move quickly at first and slowly afterwards, when they are seldom worth finding again.
EARLY_TURNS = (1, 4, 10)
STEPS_PER_COVARIANCE, STEPS_PER_TURN = 4, 30
COVARIANCE_DECAY = 0.95
# Turning the axes can leave a large mean beside a small square.
LARGEST_STEP = 10
EPSILON = 1e-10


class Soap(torch.optim.Optimizer):
    def __init__(
        self, matrices: list[Tensor], betas: tuple[float, float], weight_decay: float, half: bool
    ) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})
        self.mean_decay, self.square_decay = betas
        self.dtype = torch.bfloat16 if half else torch.float32

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            state, gradient = self.state[matrix], matrix.grad.to(self.dtype)
            if not state:
                state.update(_first_state(matrix))
            state["count"] += 1
            _follow_axes(gradient, state)
            direction = self._adam_along_axes(gradient, state)
            matrix.mul_(1 - min(1, group["lr"] * group["weight_decay"]))
            matrix.add_(direction, alpha=-group["lr"] * self._bias_correction(state["count"]))

    def _adam_along_axes(self, gradient: Tensor, state: dict[str, Any]) -> Tensor:
        basis = state["basis"].to(self.dtype)
        rotated = (gradient @ basis).float()
        state["mean"].lerp_(rotated, 1 - self.mean_decay)
        state["square"].mul_(self.square_decay)
        state["square"].addcmul_(rotated, rotated, value=1 - self.square_decay)
        direction = state["mean"] / state["square"].sqrt().add_(EPSILON)
        return direction.clamp_(-LARGEST_STEP, LARGEST_STEP).to(self.dtype) @ basis.T

    def _bias_correction(self, count: int) -> float:
        """Both running means start at zero, and so are too small at first."""
        return (1 - self.square_decay**count) ** 0.5 / (1 - self.mean_decay**count)


def _first_state(matrix: Tensor) -> dict[str, Any]:
    basis = torch.eye(matrix.shape[1], device=matrix.device)
    return {
        "count": 0,
        "basis": basis,
        "covariance": torch.zeros_like(basis),
        "mean": torch.zeros_like(matrix),
        "square": torch.zeros_like(matrix),
    }


def _follow_axes(gradient: Tensor, state: dict[str, Any]) -> None:
    count, old = state["count"], state["basis"]
    if count < EARLY_TURNS[-1] or count % STEPS_PER_COVARIANCE == 0:
        state["covariance"].mul_(COVARIANCE_DECAY).add_(gradient.T @ gradient)
    if count in EARLY_TURNS or count % STEPS_PER_TURN == 0:
        new = _principal_axes(state["covariance"].nan_to_num(0, 0, 0), None if count == 1 else old)
        state["mean"] = state["mean"] @ (old.T @ new)
        state["basis"] = new.contiguous()


def _principal_axes(covariance: Tensor, old: Tensor | None) -> Tensor:
    """MPS has neither doubles nor these factorisations, so only CUDA keeps them off the CPU."""
    device = covariance.device
    factoring_device = device if covariance.is_cuda else torch.device("cpu")
    if old is None:
        axes = torch.linalg.svd(covariance.to(factoring_device).double()).U.float()
    else:
        # One step of power iteration follows the slowly moving axes, in the same order.
        axes = torch.linalg.qr((covariance @ old).to(factoring_device)).Q
    return axes.to(device)
