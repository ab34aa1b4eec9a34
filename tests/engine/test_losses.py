import numpy as np
import pytest
import torch

from rnnchat.engine.models.record import Architecture
from rnnchat.engine.networks.language import LanguageNetwork
from rnnchat.engine.training.language.losses import SampledLoss, full_loss


def test_the_sampled_softmax_estimates_the_full_one():
    """Nineteen tokens in twenty go unscored, so a wrong correction shows."""
    torch.manual_seed(0)
    counts = 1e6 / np.arange(1, 20_001)
    shape = Architecture(cell="lstm", layers=1, hidden=8, embedding_size=8)
    network = LanguageNetwork(shape, len(counts))
    network.output_bias.data = torch.from_numpy(np.log(counts)).float()
    targets = torch.multinomial(torch.from_numpy(counts), 256, replacement=True)
    features = torch.randn(256, 8, requires_grad=True)
    sampled = SampledLoss(counts, torch.device("cpu"))

    full = full_loss(network, features, targets)
    estimate = sum(sampled(network, features, targets) for _ in range(20)) / 20
    assert estimate.item() == pytest.approx(full.item(), rel=0.02)
    exact, estimated = (torch.autograd.grad(loss, features)[0] for loss in (full, estimate))
    assert (estimated - exact).norm() < 0.05 * exact.norm()
