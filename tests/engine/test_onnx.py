import subprocess
import sys

import numpy as np
import pytest
from material import TOKENIZERS, code_blocks, write

from rnnchat.engine import Placement, Sampling, export, load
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
    from material import story

    path, text = trained(cell=cell, hidden=96), write("a.txt", story(80, seed=1))
    full, small = export(path), export(path, int8=True)
    assert small.bytes < full.bytes / 2 and full.max_difference < 1e-4 < small.max_difference
    assert load(small.path).evaluate(text).loss < 1.01 * load(full.path).evaluate(text).loss


@pytest.mark.parametrize("tokenizer", [*TOKENIZERS, "word:lowercase=true,marks=bare"])
def test_the_documented_script_needs_neither_rnnchat_nor_torch(trained, tokenizer):
    model, prompt = load(export(trained(tokenizer=tokenizer)).path), "A sailor saw the"
    banned = "import sys; sys.modules.update(torch=None, rnnchat=None)\n"
    script = write("generate.py", banned + code_blocks("docs/onnx.md", "python")[0])
    out = subprocess.check_output([sys.executable, "-X", "utf8", script, model.path, prompt, "0"])
    *predictions, text = out.decode().replace("\r", "").split("\n", 5)
    best = model.next(prompt, 1, tokens=True)[0]
    assert predictions[0].startswith(f"{best.probability:.3f}")
    assert text.startswith(prompt + model.sample(prompt, Sampling(temperature=0, length=50)))


def test_export_overwrites_nothing(trained, rnnchat):
    write("m.onnx", "mine")
    assert "--force" in rnnchat.error("export", trained(), "-o", "m.onnx")
    assert "damaged" in rnnchat.error("sample", "-m", "m.onnx")
    assert rnnchat.json("export", trained(), "-o", "m.onnx", "--force")["bytes"] > 1000
