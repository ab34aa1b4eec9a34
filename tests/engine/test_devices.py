from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from material import reviews, run, story, write

from rnnchat.engine import Placement, Sampling, TrainSettings, export, load, load_classifier, train
from rnnchat.engine.cells import CELLS
from rnnchat.engine.graphs.model import build_graph
from rnnchat.engine.models.file import ModelFile
from rnnchat.engine.runtimes import onnx_session
from rnnchat.engine.runtimes.onnx_session import ort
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


@pytest.mark.parametrize(
    ("capability", "cuda_12_torch", "torch_cure", "onnx_cure"),
    [
        ("8.9", False, "--force-reinstall torch", "[cuda,cudnn]"),
        ("7.5", True, "--force-reinstall torch", "would overwrite"),
        ("6.1", False, "/cu126", "--runtime torch"),
        ("[N/A]", False, "--force-reinstall torch", "[cuda,cudnn]"),
    ],
)
def test_cures_suit_the_card_and_the_installed_torch(
    monkeypatch, capability, cuda_12_torch, torch_cure, onnx_cure
):
    monkeypatch.setattr(devices, "_ask_driver", lambda _: [capability])
    monkeypatch.setattr(devices, "torch_needs_cudnn_for_cuda_12", lambda: cuda_12_torch)
    assert torch_cure in devices.torch_cure() and onnx_cure in devices.onnx_cure()
    assert ("cu126" in devices.torch_cure()) == (capability == "6.1")
    assert ("cudnn]" in devices.onnx_cure()) == (onnx_cure == "[cuda,cudnn]")


class CopyingBinding:
    """Copies an input as it is bound, as ONNX Runtime does for a node on another device."""

    def __init__(self, binding):
        self.binding, self.copies = binding, {}

    def bind_ortvalue_input(self, name, value):
        self.copies[name] = value.numpy().copy()
        self.binding.bind_cpu_input(name, self.copies[name])

    def __getattr__(self, name):
        return getattr(self.binding, name)


def test_steps_carry_the_state_when_bound_inputs_are_copied(trained, monkeypatch):
    runtime = load(trained()).core.runtime
    tokens = np.random.default_rng(0).integers(20, size=(9, 2))
    expected, _ = runtime.run(tokens, runtime.zero_state(2))
    session, wrap = runtime._runner.inner, ort.OrtValue.ortvalue_from_numpy
    new_binding = session.io_binding
    monkeypatch.setattr(session, "io_binding", lambda: CopyingBinding(new_binding()))
    monkeypatch.setattr(ort.OrtValue, "ortvalue_from_numpy", lambda array, *_: wrap(array))
    runtime.backend = replace(runtime.backend, device="cuda")
    step = runtime.stepper(runtime.zero_state(2))
    assert np.abs([step(row).copy() for row in tokens] - expected).max() < 1e-4


@pytest.mark.skipif(
    not hasattr(ort.InferenceSession, "get_provider_graph_assignment_info"),
    reason="an old CPU build cannot say",
)
def test_recurrent_nodes_that_run_on_the_cpu_are_found(trained):
    options = ort.SessionOptions()
    options.add_session_config_entry(onnx_session.RECORD_PLACEMENT, "1")
    graph = build_graph(ModelFile.open(Path(trained())), int8=True)
    session = ort.InferenceSession(graph, options, providers=[onnx_session.CPU])
    assert onnx_session.recurrent_nodes_on_cpu(session) == ["DynamicQuantizeLSTM"]


@needs_gpu
def test_a_one_layer_int8_model_on_cuda_carries_its_state(trained):
    path, greedy = export(trained(), int8=True).path, Sampling(temperature=0, length=40)
    gpu = load(path, Placement(device="cuda"))
    assert "on the CPU" in gpu.backend.provider
    assert gpu.sample("A", greedy) == load(path, Placement(device="cpu")).sample("A", greedy)
