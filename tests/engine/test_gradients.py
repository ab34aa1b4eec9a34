import pytest
import torch
from torch import nn

from rnnchat.engine.networks.unrolled import run_unrolled
from rnnchat.engine.training.language.losses import cross_entropy

KINDS = {"gru": (nn.GRU, ()), "tanh": (nn.RNN, ("tanh",)), "relu": (nn.RNN, ("relu",))}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("steps", "rows", "layers"), [(1, 1, 1), (9, 4, 1), (5, 3, 3)])
def test_results_and_gradients_are_torchs_own(kind, steps, rows, layers):
    torch.manual_seed(0)
    rnn = KINDS[kind][0](6, 7, layers, *KINDS[kind][1])
    inputs = torch.randn(steps, rows, 6, requires_grad=True)
    weights = torch.randn(steps, rows, 7)

    def results(outputs, final):
        loss = (outputs * weights).sum() + final.square().sum()
        return outputs, final, *torch.autograd.grad(loss, [inputs, *rnn.parameters()])

    for state in (None, torch.randn(layers, rows, 7)):
        own = results(*run_unrolled(rnn, inputs, state))
        torch.testing.assert_close(own, results(*rnn(inputs, state)))


def test_the_loss_of_a_large_vocabulary_is_torchs_own():
    torch.manual_seed(0)
    logits = (3 * torch.randn(20, 500)).requires_grad_()
    targets = torch.randint(500, (20,)).where(torch.arange(20) % 3 > 0, -100)
    losses = cross_entropy(logits, targets), nn.functional.cross_entropy(logits, targets)
    torch.testing.assert_close(*((loss, *torch.autograd.grad(2 * loss, logits)) for loss in losses))
