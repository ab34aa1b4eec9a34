"""The install for servers."""

import re
import sys
import tomllib
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec

import pytest
from material import ROOT, story, write


@pytest.fixture(autouse=True)
def no_torch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)


@pytest.mark.parametrize(
    "line",
    [
        "train a.txt",
        "export english-sentiment",
        "import a.pt --vocab a.txt",
        "next a --runtime torch",
    ],
)
def test_what_needs_it_says_what_to_install(rnnchat, line):
    write("a.txt", story(5))
    assert "pip install torch" in rnnchat.error(*line.split())


def test_a_language_model_is_exported_and_checked(rnnchat):
    assert 0 < rnnchat.json("export", "shakespeare")["max_difference"] < 1e-3


def test_doctor_says_what_works(rnnchat):
    found = rnnchat.json("doctor")
    assert [own["runtime"] for own in found["runtimes"]] == ["onnx"]
    assert "pip install torch" in found["problems"][0]


def test_a_folder_that_it_left_behind_is_not_torch(rnnchat, monkeypatch):
    left = module_from_spec(ModuleSpec("torch", None, is_package=True))
    monkeypatch.setitem(sys.modules, "torch", left)
    assert "pip install torch" in rnnchat.json("doctor")["problems"][0]


def test_the_servers_list_is_the_projects_without_torch():
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    kept = {
        own.partition(";")[0]
        for own in wanted
        if not re.match("torch|onnxruntime-gpu|matplotlib|tokenizers", own)
    }
    lines = (ROOT / "examples" / "server" / "requirements.txt").read_text("utf-8").splitlines()
    assert {line for line in lines if not line.startswith("#")} == kept
