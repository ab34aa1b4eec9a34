import subprocess
import sys

import numpy as np
import pytest
from material import ROOT, code_blocks, story, write

from rnnchat.engine import Placement, TrainSettings, export, load, train
from rnnchat.engine.cells import CELLS

SHAPES = [
    *({"cell": cell, "tokenizer": "char", "layers": 2} for cell in CELLS),
    {"tokenizer": "word", "tied": True},
    {"cell": "rnn", "embedding_size": 0},
]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_runtimes_agree(trained, shape):
    path = trained(**shape)
    onnx, exported = load(path).core.runtime, load(export(path).path).core.runtime
    torch = load(path, Placement(runtime="torch")).core.runtime
    for length, batch in [(1, 1), (2, 5), (37, 3), (500, 2)]:
        tokens = np.random.default_rng(length).integers(20, size=(length, batch))
        expected, state = torch.run(tokens, torch.zero_state(batch))
        for runtime in (onnx, exported):
            logits, final = runtime.run(tokens, runtime.zero_state(batch))
            assert np.abs(logits - expected).max() < 1e-4
            assert np.abs(np.array(final) - np.array(state)).max() < 1e-3
        for runtime in (onnx, torch):
            step = runtime.stepper(runtime.zero_state(batch))
            assert np.abs([step(row).copy() for row in tokens] - expected).max() < 1e-4


@pytest.mark.parametrize("cell", CELLS)
def test_int8_is_smaller_and_nearly_as_good(trained, cell):
    path, text = trained(cell=cell, hidden=96), write("a.txt", story(80, seed=1))
    full, small = export(path), export(path, int8=True)
    assert small.bytes < full.bytes / 2 and full.max_difference < 1e-4 < small.max_difference
    assert load(small.path).evaluate(text).loss < 1.01 * load(full.path).evaluate(text).loss


def test_the_documented_script_spaces_words_that_end_in_a_mark():
    text = write("a.txt", "मुझे यह गाना पसंद आया " * 40)
    done = train(text, TrainSettings(tokenizer="word", hidden=16, epochs=100, seed=0))
    script = write("generate.py", code_blocks("docs/onnx.md", "python")[0])
    command = [sys.executable, "-X", "utf8", script, export(done.name).path, "मुझे", "0"]
    assert "मुझे यह गाना पसंद आया मुझे" in subprocess.check_output(command).decode()


def test_the_documented_classifier_script_is_the_one_that_test_stored_runs():
    stored = ROOT / "tests" / "stored" / "version-1" / "classify.py.txt"
    assert code_blocks("docs/onnx.md", "python")[1] == stored.read_text("utf-8")


def test_export_overwrites_nothing(trained, rnnchat):
    write("m.onnx", "mine")
    assert "--force" in rnnchat.error("export", trained(), "-o", "m.onnx")
    assert "damaged" in rnnchat.error("sample", "-m", "m.onnx")
    assert rnnchat.json("export", trained(), "-o", "m.onnx", "--force")["bytes"] > 1000
