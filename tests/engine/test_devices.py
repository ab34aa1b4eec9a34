import numpy as np
import pytest
import torch
from material import reviews, run, story, write

from rnnchat.engine import Placement, Sampling, TrainSettings, load, load_classifier, train
from rnnchat.engine.cells import CELLS
from rnnchat.engine.system import devices

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
without_gpu = pytest.mark.skipif(bool(devices.nvidia_cards()), reason="needs a machine with no GPU")


@without_gpu
def test_no_gpu_means_no_warning(trained):
    assert run("sample", "-m", trained())[2] == ""
    assert "CPUExecutionProvider" in run("doctor")[1]


@without_gpu
@pytest.mark.parametrize("runtime", ["onnx", "torch"])
def test_cuda_never_falls_back(trained, rnnchat, monkeypatch, runtime):
    command = "sample", "-m", trained(), "--runtime", runtime, "--device", "cuda"
    assert "--device cpu" in rnnchat.error(*command)
    monkeypatch.setattr(devices, "nvidia_cards", lambda: ["RTX 4060"])
    message = rnnchat.error(*command)
    assert "RTX 4060" in message and "pip install" in message


@needs_gpu
@pytest.mark.parametrize("runtime", ["onnx", "torch"])
@pytest.mark.parametrize("cell", CELLS)
def test_a_model_trained_on_cuda_runs_alike_on_both_devices(cell, runtime):
    settings = TrainSettings(cell=cell, layers=2, hidden=64, epochs=20, seed=0)
    done = train(write("a.txt", story()), settings, device="cuda")
    cpu, gpu = (load(done.name, Placement(runtime=runtime, device=d)) for d in ("cpu", "cuda"))
    assert done.valid_loss < 0.6 and gpu.backend.device == "cuda"
    tokens = np.random.default_rng(0).integers(20, size=(37, 3))
    expected, _ = cpu.core.runtime.run(tokens, cpu.core.runtime.zero_state(3))
    step = gpu.core.runtime.stepper(gpu.core.runtime.zero_state(3))
    assert np.abs([step(row).copy() for row in tokens] - expected).max() < 1e-4
    assert gpu.sample("", Sampling(seed=0, length=40)) == cpu.sample(
        "", Sampling(seed=0, length=40)
    )


@needs_gpu
@pytest.mark.parametrize("runtime", ["onnx", "torch"])
def test_a_classifier_on_cuda(runtime):
    rows = write("a.jsonl", reviews())
    done = train(rows, TrainSettings(task="classify", epochs=8), device="cuda")
    model = load_classifier(done.name, Placement(runtime=runtime, device="cuda"))
    assert model.backend.device == "cuda" and model.evaluate(rows).accuracy > 0.97
