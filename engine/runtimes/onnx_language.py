"""A language model on ONNX Runtime."""

from collections.abc import Callable
from itertools import cycle

import numpy as np

from ...plugins import Ids, Logits
from ..models.record import Record
from ..models.shapes import state_names
from .onnx_session import GraphRunner, ort
from .protocol import Runtime, State


class OnnxRuntime(Runtime):
    def __init__(self, record: Record, session: GraphRunner) -> None:
        super().__init__(record.architecture, session.backend)
        self._session = session
        self._state_names = state_names(record.architecture)
        self._size = len(record.vocabulary)

    def run(self, tokens: Ids, state: State) -> tuple[Logits, State]:
        inputs = dict(zip(self._state_names, state, strict=True), tokens=tokens)
        logits, *final = self._session.run(inputs)
        return logits, tuple(final)

    def stepper(self, state: State) -> Callable[[Ids], Logits]:
        """The state stays on the device, passed back and forth between two bound buffers."""
        session, device = self._session.inner, self.backend.device
        wrap = ort.OrtValue.ortvalue_from_numpy
        batch = state[0].shape[1]
        inputs = np.zeros((1, batch), np.int64)
        outputs = np.zeros((1, batch, self._size), np.float32)
        bound_inputs, bound_outputs = wrap(inputs, device), wrap(outputs)
        buffers = [[wrap(part.copy(), device) for part in state] for _ in range(2)]
        bindings = [session.io_binding() for _ in buffers]
        for binding, old, new in zip(bindings, buffers, reversed(buffers), strict=True):
            binding.bind_ortvalue_input("tokens", bound_inputs)
            binding.bind_ortvalue_output("logits", bound_outputs)
            for name, before, after in zip(self._state_names, old, new, strict=True):
                binding.bind_ortvalue_input(name, before)
                binding.bind_ortvalue_output(f"{name}_out", after)
        # The bindings point into these arrays without owning them, so `step` must keep them alive.
        turns = cycle([(binding, buffers, bound_outputs) for binding in bindings])
        run, logits, on_gpu = session.run_with_iobinding, outputs[0], device == "cuda"

        def step(tokens: Ids) -> Logits:
            inputs[0] = tokens
            if on_gpu:
                bound_inputs.update_inplace(inputs)
            run(next(turns)[0])
            return logits

        return step
