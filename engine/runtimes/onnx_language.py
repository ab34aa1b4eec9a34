"""A language model on ONNX Runtime."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np

from ...plugins import Ids, Logits
from ..models.record import Record
from ..models.shapes import state_names
from .onnx_session import GraphRunner, ort
from .protocol import Runtime, State


class OnnxRuntime(Runtime):
    def __init__(self, record: Record, runner: GraphRunner) -> None:
        super().__init__(record.architecture, runner.backend)
        self._runner = runner
        self._state_names = state_names(record.architecture)
        self._size = len(record.vocabulary)

    def run(self, tokens: Ids, state: State) -> tuple[Logits, State]:
        inputs = dict(zip(self._state_names, state, strict=True), tokens=tokens)
        logits, *final = self._runner.run(inputs)
        return logits, tuple(final)

    def stepper(self, state: State) -> Callable[[Ids], Logits]:
        """The state passes back and forth between two buffers, which stay on the device."""
        session, device = self._runner.inner, self.backend.device
        wrap = ort.OrtValue.ortvalue_from_numpy
        batch = state[0].shape[1]
        inputs = np.zeros((1, batch), np.int64)
        outputs = np.zeros((1, batch, self._size), np.float32)
        # On the CPU, a wrapped array shares its memory.
        bound_inputs, bound_outputs = wrap(inputs), wrap(outputs)
        first, second = ([wrap(part.copy(), device) for part in state] for _ in range(2))

        def bind(binding: Any, before: list[Any], after: list[Any]) -> None:
            binding.bind_ortvalue_input("tokens", bound_inputs)
            binding.bind_ortvalue_output("logits", bound_outputs)
            for name, old, new in zip(self._state_names, before, after, strict=True):
                binding.bind_ortvalue_input(name, old)
                binding.bind_ortvalue_output(f"{name}_out", new)

        turns = [(session.io_binding(), first, second), (session.io_binding(), second, first)]
        for turn in turns:
            bind(*turn)
        upcoming, run, logits = cycle(turns), session.run_with_iobinding, outputs[0]
        # An input whose node runs on another device is copied when it is bound, and never again
        # (IOBinding::BindInput). A CUDA session leaves some nodes, such as int8 ones, on the CPU.
        binds_every_step = device != "cpu"

        def step(tokens: Ids) -> Logits:
            inputs[0] = tokens
            turn = next(upcoming)
            if binds_every_step:
                bind(*turn)
                turn[0].synchronize_inputs()
            run(turn[0])
            return logits

        return step
