"""The loss of predicting tokens from a network's features."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...networks.language import LanguageNetwork
from .plan import SAMPLED_TOKENS

FLATTENING = 0.75


def full_loss(network: LanguageNetwork, features: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(network.logits(features), targets)


class SampledLoss:
    """Scores only the batch's own targets and a random draw of other tokens.

    With a large vocabulary the output layer is most of the work. Dividing each score by its
    token's chance of being scored keeps the result an estimate of the full loss.
    """

    def __init__(self, counts: np.ndarray, device: torch.device) -> None:
        frequency = torch.from_numpy(counts + 1.0).to(device, torch.float32)
        self.draw_chance = frequency**FLATTENING / (frequency**FLATTENING).sum()
        self.log_not_target = torch.log1p(-frequency / frequency.sum())
        self.log_not_drawn = SAMPLED_TOKENS * torch.log1p(-self.draw_chance)

    def __call__(self, network: LanguageNetwork, features: Tensor, targets: Tensor) -> Tensor:
        drawn = torch.multinomial(self.draw_chance, SAMPLED_TOKENS, replacement=True)
        wanted = targets.clamp(min=0)
        scored, places = torch.cat([wanted, drawn]).unique(return_inverse=True)
        log_missed = len(targets) * self.log_not_target[scored] + self.log_not_drawn[scored]
        logits = functional.linear(
            features,
            functional.embedding(scored, network.output_weight),
            network.output_bias[scored] - torch.log(-torch.expm1(log_missed)),
        )
        return functional.cross_entropy(logits, places[: len(targets)].where(targets >= 0, targets))
