"""A language model on torch."""

import torch

from ...plugins import Ids, Logits
from ..networks.language import LanguageNetwork
from .protocol import Runtime, State
from .torch_device import backend_of, full_precision


class TorchRuntime(Runtime):
    def __init__(self, network: LanguageNetwork) -> None:
        self._network = network.eval()
        self._device = next(network.parameters()).device
        super().__init__(network.architecture, backend_of(self._device))

    def run(self, tokens: Ids, state: State) -> tuple[Logits, State]:
        with torch.no_grad(), full_precision(self._device):
            inputs, *initial = (torch.tensor(x, device=self._device) for x in (tokens, *state))
            features, final = self._network(inputs, tuple(initial))
            logits = self._network.logits(features)
        return logits.cpu().numpy(), tuple(part.cpu().numpy() for part in final)
