"""Every unit's states and gates, after each token of a text."""

from dataclasses import dataclass

import numpy as np

from ...plugins import UserError
from ..cells._cell import Signals

MOST_CHARACTERS = 20_000


@dataclass(frozen=True, repr=False)
class Trace:
    tokens: list[str]
    """As they stand in the text, with their spaces."""
    layers: list[Signals]
    """For each layer, each signal as `[tokens, units]`."""
    gates: tuple[str, ...]
    """The signals that run from 0, shut, to 1, open."""
    layer_names: tuple[str, ...] = ()

    @property
    def signals(self) -> list[str]:
        return list(self.layers[0])

    @property
    def units(self) -> int:
        return self.layers[0]["hidden"].shape[1]

    def values(self, unit: int, layer: int = -1, signal: str = "hidden") -> np.ndarray:
        """One for each token, after reading it."""
        self.check(unit, layer, signal)
        return self.layers[layer][signal][:, unit]

    def check(self, unit: int | None, layer: int | None, signal: str | None) -> None:
        if layer is not None and not -1 <= layer < len(self.layers):
            raise UserError(f"--layer should be from 0 to {len(self.layers) - 1}, not {layer}.")
        if unit is not None and not 0 <= unit < self.units:
            raise UserError(f"--unit should be from 0 to {self.units - 1}, not {unit}.")
        if signal is not None and signal not in self.signals:
            choices = ", ".join(self.signals)
            raise UserError(f"This model's cell has no signal {signal}. Choose from: {choices}.")

    def __repr__(self) -> str:
        sizes = f"{len(self.tokens)} tokens, {len(self.layers)} x {self.units} units"
        return f"Trace({sizes}, signals {self.signals})"
