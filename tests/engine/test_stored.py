"""Files of every released format version. They are never written again."""

import json

import numpy as np
import pytest
from material import ROOT

from rnnchat.engine import Placement, Sampling, load, load_classifier

STORED = ROOT / "tests" / "stored" / "version-1"
WAYS = [("safetensors", "onnx"), ("safetensors", "torch"), ("onnx", "onnx")]


@pytest.fixture
def expected():
    return json.loads((STORED / "expected.json").read_bytes())


@pytest.mark.parametrize(("ending", "runtime"), WAYS)
@pytest.mark.parametrize("name", ["char", "word", "bpe"])
def test_language_models(expected, name, ending, runtime):
    model, wanted = load(STORED / f"{name}.{ending}", Placement(runtime=runtime)), expected[name]
    assert model.score(wanted["text"]).log_probability == pytest.approx(wanted["score"], abs=1e-3)
    assert model.sample("A sailor", Sampling(temperature=0, length=40)) == wanted["greedy"]


@pytest.mark.parametrize(("ending", "runtime"), WAYS)
def test_classifier(expected, ending, runtime):
    model = load_classifier(STORED / f"classifier.{ending}", Placement(runtime=runtime))
    texts, chances = zip(*expected["classifier"].items(), strict=True)
    assert model.labels == ["negative", "positive"]
    assert np.log(model.probabilities(texts)) == pytest.approx(np.log(chances), abs=1e-3)
