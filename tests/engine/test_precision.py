import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from material import reviews, story, write
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from rnnchat.engine import Placement, TrainSettings, UserError, export, load, load_classifier, train
from rnnchat.engine.models.file import ModelFile, as_saved, save_model
from rnnchat.engine.models.precision import pack, unpack
from rnnchat.engine.runtimes.onnx_session import cached_graph


def saved_again(path, **precision):
    file, copy = ModelFile.open(Path(path)), Path("copy.safetensors")
    save_model(copy, file.record, file.weights(), **precision)
    return copy


@given(st.integers(0, 1000), st.integers(1, 9), st.integers(8, 40))
def test_each_weight_is_within_half_a_step_of_its_own_row(seed, rows, columns):
    random = np.random.default_rng(seed)
    sizes = random.choice([0, 1e-6, 1, 1e6], (rows, 1))
    matrix = (sizes * random.normal(size=(rows, columns))).astype(np.float32)
    once = unpack(pack({"w": matrix}, half=False, int8=True))
    assert (np.abs(once["w"] - matrix) <= np.abs(matrix).max(axis=1, keepdims=True) / 253).all()
    assert np.allclose(unpack(pack(once, half=False, int8=True))["w"], once["w"], 1e-6, 0)


def test_a_weight_too_large_for_half_precision_is_kept():
    assert unpack(pack({"w": np.array([1e6, 1], np.float32)}, half=True, int8=False))["w"][0] == 1e6


@pytest.mark.parametrize("half", [False, True])
@pytest.mark.parametrize("int8", [False, True])
def test_as_saved_gives_the_files_own_weights(trained, half, int8):
    file = ModelFile.open(Path(trained()))
    stored = ModelFile.open(saved_again(file.path, half=half, int8=int8)).weights()
    np.testing.assert_equal(as_saved(file.record, file.weights(), half, int8), stored)


def test_an_int8_model_runs_exports_and_is_a_base(trained):
    original = trained(tokenizer="word", tied=True)
    path, text = saved_again(original, int8=True), write("a.txt", story(80, seed=1))
    assert path.stat().st_size < 0.5 * Path(original).stat().st_size
    loss = load(path).evaluate(text).loss
    assert loss == pytest.approx(load(original).evaluate(text).loss, rel=0.005)
    assert load(path, Placement(runtime="torch")).evaluate(text).loss == pytest.approx(loss, 1e-5)
    assert export(path).max_difference < 1e-4
    assert len(cached_graph(ModelFile.open(path))) < 0.6 * Path("copy.onnx").stat().st_size
    tokens = np.random.default_rng(0).integers(20, size=(30, 4))
    onnx, torch = (load(path, Placement(runtime=name)).core.runtime for name in ("onnx", "torch"))
    logits = onnx.run(tokens, onnx.zero_state(4))[0]
    assert np.abs(logits - torch.run(tokens, torch.zero_state(4))[0]).max() < 1e-4
    alone = onnx.run(tokens[:, :1].copy(), onnx.zero_state(1))[0]
    assert np.abs(logits[:, :1] - alone).max() < 1e-4
    assert load(export(path, int8=True).path).evaluate(text).loss == pytest.approx(loss, rel=0.01)
    tuned = train(text, TrainSettings(from_=str(path), epochs=1, seed=0))
    assert load(tuned.path).evaluate(text).loss < 1.05 * loss


def test_an_int8_classifier(trained):
    original, texts = trained("reviews"), [row["text"] for row in reviews(40, seed=1)]
    path = saved_again(original, half=True, int8=True)
    assert export(path).max_difference < 1e-5
    got = load_classifier(path).probabilities(texts)
    assert got == pytest.approx(load_classifier(original).probabilities(texts), abs=0.02)


def test_a_matrix_without_its_scales_is_damage(trained):
    path = saved_again(trained(), int8=True)
    with safe_open(path, "numpy") as file:
        metadata = file.metadata()
    arrays = load_file(shutil.copy(path, "read.safetensors"))
    del arrays["head.weight.scales"]
    save_file(arrays, "broken.safetensors", metadata)
    with pytest.raises(UserError, match="damaged"):
        load("broken.safetensors")
