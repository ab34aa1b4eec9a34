"""The optimisers and the learning-rate schedule."""

from dataclasses import dataclass

from torch import nn

from .kinship import KinAdamW, Kinship
from .settings import OptimizerName, Schedule
from .soap import Soap
from .steppers import Adamax, AdamW, Optimizer, Sgd

# Short runs change quickly, so the mean square forgets sooner than Adam's usual 0.999.
BETAS = (0.9, 0.99)
# The share of a run in which the rate climbs to its peak, and the share of it at the first step.
WARM_UP, FIRST_RATE = 0.03, 0.02
# Rotating takes the square of a matrix's width in memory, and its cube in time.
WIDEST_ROTATED = 2048


@dataclass(frozen=True)
class Recipe:
    optimizer: OptimizerName
    lr: float
    weight_decay: float
    schedule: Schedule
    embedding_share: float = 1.0
    """Embeddings that start out trained have this share of the rate, and never decay."""
    kinship: Kinship | None = None

    def rate(self, progress: float) -> float:
        """A quick climb, then a straight line to zero (Defazio et al., 2023)."""
        if self.schedule == "constant":
            return self.lr
        return self.lr * min(FIRST_RATE + progress / WARM_UP, 1 - progress)

    def set_rate(self, optimizer: Optimizer, progress: float) -> None:
        for group in optimizer.param_groups:
            group["lr"] = self.rate(progress) * group.get("rate_share", 1)

    def create(self, network: nn.Module, half: bool) -> list[Optimizer]:
        """`half` lets SOAP multiply in bf16."""
        rotated, tables, decayed, biases = [], [], [], []
        # Plain embeddings stay among the other weights, where checkpoints have their state.
        has_own_rule = self.embedding_share != 1 or self.kinship is not None
        for name, weights in network.named_parameters():
            if not weights.requires_grad:
                continue
            if weights.ndim <= 1:
                biases.append(weights)
            elif "embedding" in name:
                (tables if has_own_rule else decayed).append(weights)
            elif self.optimizer == "soap" and weights.shape[1] <= WIDEST_ROTATED:
                rotated.append(weights)
            else:
                decayed.append(weights)
        groups = [
            {"params": decayed, "weight_decay": self.weight_decay},
            {"params": biases, "weight_decay": 0.0},
        ]
        decay = self.weight_decay if self.embedding_share == 1 else 0.0
        of_tables = {"params": tables, "weight_decay": decay, "rate_share": self.embedding_share}
        if tables and not self.kinship:
            groups.append(of_tables)
        if self.optimizer == "soap":
            optimizers: list[Optimizer] = [AdamW(groups, BETAS)]
        else:
            optimizers = [{"sgd": Sgd, "adamax": Adamax}.get(self.optimizer, AdamW)(groups)]
        if rotated:
            of_rotated = {"params": rotated, "weight_decay": self.weight_decay}
            optimizers.append(Soap([of_rotated], BETAS, half))
        if self.kinship:
            optimizers.append(KinAdamW(of_tables, BETAS, self.kinship))
        return optimizers
