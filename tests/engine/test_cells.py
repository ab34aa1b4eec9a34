import subprocess
import sys

import pytest
import torch
from material import story, write

from rnnchat.engine import TrainSettings, UserError
from rnnchat.engine.cells import CELLS
from rnnchat.engine.models.record import Architecture
from rnnchat.engine.models.shapes import recurrent_shapes, state_names
from rnnchat.engine.networks import base

# Unlike the built-in cells, it has a weight of its own and no ONNX operator to itself.
SCALED = """
from ._cell import RecurrentCell


class Scaled(RecurrentCell):
    name = "scaled"
    gates = ("candidate",)

    def weight_shapes(self, inputs, hidden):
        return super().weight_shapes(inputs, hidden) | {"gain": (hidden,)}

    def torch_layers(self, inputs, sizes, dropout):
        import torch

        class Layers(torch.nn.RNN):
            def forward(self, values, state):
                outputs, final = super().forward(values, state)
                return outputs * self.gain_l0, final

        layers = Layers(inputs, sizes.hidden)
        layers.gain_l0 = torch.nn.Parameter(torch.rand(sizes.hidden))
        return layers

    def onnx_layer(self, graph, sizes, weights, inputs, state):
        operands = [inputs, *self.onnx_weights(weights, self.gates), "", *state]
        outputs, final = graph.node("RNN", operands, 2, hidden_size=sizes.hidden)
        return [graph("Mul", outputs, weights["gain"]), final]


CELL = Scaled()
"""
# Stands in for saving the file in engine/cells, which other tests are reading meanwhile.
WITH_THE_FILE = """
import pkgutil, sys

def with_the_file(path, find=pkgutil.iter_modules, **options):
    if path[0].endswith("cells"):
        path.append("added")
    return find(path, **options)

pkgutil.iter_modules = with_the_file
from rnnchat.tui import cli
cli.run(["train", "--help"])
assert "torch" not in sys.modules and "onnx" not in sys.modules
train = "train a.txt --cell scaled --hidden 16 --epochs 2 --optimizer adam"
for line in (train, "export a", "sample -m a.onnx", "next The -m a"):
    assert cli.run(line.split()) == 0
"""


def test_a_new_cell_is_one_file(rnnchat):
    write("added/scaled.py", SCALED)
    write("a.txt", story(100))
    out = subprocess.check_output([sys.executable, "-X", "utf8", "-c", WITH_THE_FILE])
    assert b"|scaled" in out
    assert "needs the cell 'scaled'" in rnnchat.error("sample", "-m", "a")


def test_an_unknown_cell_is_refused():
    with pytest.raises(UserError, match="--cell"):
        TrainSettings(cell="mgu")


@pytest.mark.parametrize("cell", CELLS)
def test_torch_layers_have_the_weights_and_states_that_the_cell_declares(cell):
    shape = Architecture(cell=cell, layers=2, hidden=5, embedding_size=3)
    layers = base.recurrent(shape, 3, 0)
    found = {f"rnn.{name}": tuple(weight.shape) for name, weight in layers.state_dict().items()}
    assert found == recurrent_shapes(shape, 3)
    _, state = base.run_recurrent(layers, torch.ones(4, 7, 3), ())
    assert [part.shape for part in state] == [(2, 7, 5)] * len(state_names(shape))


@pytest.mark.parametrize("cell", CELLS)
def test_no_layer_is_given_more_steps_than_cudnn_takes(cell, monkeypatch):
    layers = base.recurrent(Architecture(cell=cell, layers=2, hidden=5, embedding_size=3), 3, 0)
    inputs, lengths = torch.randn(25, 2, 3), []
    whole = base.run_recurrent(layers.eval(), inputs, ())
    monkeypatch.setattr(base, "MOST_STEPS", 10)
    layers.register_forward_pre_hook(lambda _, given: lengths.append(len(given[0])))
    torch.testing.assert_close(base.run_recurrent(layers, inputs, ()), whole)
    assert lengths == [10, 10, 5]
