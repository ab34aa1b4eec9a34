"""The optimisers and the learning-rate schedule."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from .settings import OptimizerName, Schedule

BETAS = (0.9, 0.99)
WARM_UP = 0.03
STEPS_PER_COVARIANCE = 4
STEPS_PER_BASIS = 30
WIDEST_ROTATED = 2048


@dataclass(frozen=True)
class Recipe:
    optimizer: OptimizerName
    lr: float
    weight_decay: float
    schedule: Schedule

    def rate(self, progress: float) -> float:
        if self.schedule == "constant":
            return self.lr
        return self.lr * min(0.02 + progress / WARM_UP, 1 - progress)

    def create(self, network: nn.Module, half: bool) -> list[torch.optim.Optimizer]:
        named = [(name, p) for name, p in network.named_parameters() if p.requires_grad]
        rotated = {
            name: p
            for name, p in named
            if self.optimizer == "soap"
            and p.ndim == 2
            and p.shape[1] <= WIDEST_ROTATED
            and "embedding" not in name
        }
        rest = [p for name, p in named if name not in rotated]
        groups = [
            {"params": [p for p in rest if p.ndim > 1], "weight_decay": self.weight_decay},
            {"params": [p for p in rest if p.ndim <= 1], "weight_decay": 0.0},
        ]
        if self.optimizer == "soap":
            adam = torch.optim.AdamW(groups, betas=BETAS, fused=True)
            return [adam, Soap(rotated.values(), self.weight_decay, half)] if rotated else [adam]
        if self.optimizer == "sgd":
            return [torch.optim.SGD(groups)]
        if self.optimizer == "adamax":
            return [torch.optim.Adamax(groups)]
        return [torch.optim.AdamW(groups, fused=True)]


class Soap(torch.optim.Optimizer):
    """Adam along the principal axes of each matrix's inputs: SOAP, on one side only.

    A recurrent state's units are strongly correlated, which plain Adam cannot see. Rotating the
    output side as well costs more time than it saves.
    """

    def __init__(self, matrices: Iterable[Tensor], weight_decay: float, half: bool) -> None:
        super().__init__(list(matrices), {"lr": 0.0, "weight_decay": weight_decay})
        self.dtype = torch.bfloat16 if half else torch.float32

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is not None:
                direction, scale = self._direction(matrix.grad, self.state[matrix])
                matrix.mul_(1 - min(1, group["lr"] * group["weight_decay"]))
                matrix.add_(direction, alpha=-group["lr"] * scale)

    def _direction(self, gradient: Tensor, state: dict[str, Any]) -> tuple[Tensor, float]:
        if not state:
            basis = torch.eye(gradient.shape[1], device=gradient.device)
            state.update(count=0, basis=basis, covariance=torch.zeros_like(basis))
            state.update(mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
        state["count"] = count = state["count"] + 1
        gradient = gradient.to(self.dtype)
        if count < 10 or count % STEPS_PER_COVARIANCE == 0:
            state["covariance"].mul_(0.95).add_(gradient.T @ gradient)
        if count in (1, 4, 10) or count % STEPS_PER_BASIS == 0:
            _turn_basis(state)
        basis = state["basis"].to(self.dtype)
        rotated = (gradient @ basis).float()
        state["mean"].lerp_(rotated, 1 - BETAS[0])
        state["square"].mul_(BETAS[1]).addcmul_(rotated, rotated, value=1 - BETAS[1])
        direction = state["mean"] / state["square"].sqrt().add_(1e-10)
        # Turning the basis can leave a large mean beside a small square.
        direction = direction.clamp_(-10, 10).to(self.dtype) @ basis.T
        return direction, (1 - BETAS[1] ** count) ** 0.5 / (1 - BETAS[0] ** count)


def _turn_basis(state: dict[str, Any]) -> None:
    covariance, old = state["covariance"].nan_to_num(0, 0, 0), state["basis"]
    if state["count"] == 1:
        new = torch.linalg.svd(covariance.double()).U.float()
    else:
        # One step of power iteration follows the slowly moving axes, in the same order.
        new = torch.linalg.qr(covariance @ old).Q
    state["mean"] = state["mean"] @ (old.T @ new)
    state["basis"] = new.contiguous()
