"""The loss of predicting tokens from a network's features."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function
from torch.nn import functional

from ...networks.language import LanguageNetwork
from .sizing import SAMPLED_TOKENS

# Draws follow the tokens' counts to this power, so that rare ones come up more often than in the
# text (Mikolov et al., 2013).
FLATTENING = 0.75
# Below this, torch's own loss is as quick.
LEAN_FROM_COLUMNS = 400


def full_loss(network: LanguageNetwork, features: Tensor, targets: Tensor) -> Tensor:
    return cross_entropy(network.logits(features), targets)


class SampledLoss:
    """Sampled softmax (Jean et al., 2015): scores the batch's targets and a draw of other tokens.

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
        log_scored = torch.log(-torch.expm1(log_missed))
        logits = functional.linear(
            features,
            functional.embedding(scored, network.output_weight),
            network.output_bias[scored] - log_scored,
        )
        target_places, real = places[: len(targets)], targets >= 0
        loss = cross_entropy(logits, target_places.where(real, targets))
        # The division raised the targets' own scores too. Undoing that changes no gradient, and
        # keeps the loss that is shown comparable with the validation loss.
        return loss - (log_scored[target_places] * real).sum() / real.sum()


def cross_entropy(logits: Tensor, targets: Tensor) -> Any:
    if logits.is_cpu and logits.shape[1] >= LEAN_FROM_COLUMNS:
        return LeanCrossEntropy.apply(logits, targets)
    return functional.cross_entropy(logits, targets)


class LeanCrossEntropy(Function):
    """Walks the logits twice, where torch's own takes five passes and twice the memory."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, targets: Tensor) -> Tensor:
        shares = (targets >= 0) / (targets >= 0).sum()
        chances, wanted = logits.softmax(dim=1), targets.clamp(min=0)[:, None]
        chosen = chances.gather(1, wanted)
        ctx.save_for_backward(chances.scatter_(1, wanted, chosen - 1), shares)
        return -(chosen[:, 0].float().clamp(min=1e-37).log() * shares).sum()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        errors, shares = ctx.saved_tensors
        return errors.mul_((shares * gradients[0]).to(errors.dtype)[:, None]), None
