"""Files of every released format version. They are never written again."""

import json
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from material import ROOT, write

from rnnchat.engine import Placement, Sampling, export, load, load_classifier, train
from rnnchat.engine.training.checkpoint import Run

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


@pytest.mark.parametrize(("ending", "runtime"), WAYS)
def test_an_int8_model_of_version_2(ending, runtime):
    folder = STORED.with_name("version-2")
    wanted = json.loads((folder / "expected.json").read_bytes())["int8"]
    model = load(folder / f"int8.{ending}", Placement(runtime=runtime))
    assert model.score(wanted["text"]).log_probability == pytest.approx(wanted["score"], abs=1e-3)


@pytest.mark.parametrize(("ending", "runtime"), WAYS)
@pytest.mark.parametrize("name", ["linear", "screened"])
def test_classifiers_of_version_2(name, ending, runtime):
    folder = STORED.with_name("version-2")
    wanted = json.loads((folder / "expected.json").read_bytes())[name]
    model = load_classifier(folder / f"{name}.{ending}", Placement(runtime=runtime))
    found = model.probabilities(list(wanted))
    assert np.log(found) == pytest.approx(np.log(list(wanted.values())), abs=1e-3)


def sentences():
    """The corpus of the stored checkpoints. Changing it would make them useless."""
    things = ["film", "plot", "soup", "room", "music", "ending", "service"]
    verdicts = {"lovely": "good", "dull": "bad", "warm": "good", "cold": "bad"}
    forms = ["The {} was {}.", "That {} is so {}!", "I found the {} {}.", "Our {} got {}, really."]
    return [
        {"text": f"{start}{form.format(thing, word)}", "label": verdicts[word]}
        for start, thing, form, word in product(["", "Well. "], things, forms, verdicts)
    ]


@pytest.mark.parametrize("name", ["language", "classifier"])
@pytest.mark.parametrize("version", [1, 2])
def test_checkpoints_resume(home, name, version):
    corpus = write("sentences.jsonl", sentences())
    (home / "checkpoints").mkdir(parents=True)
    shutil.copy(STORED.with_name(f"version-{version}") / f"{name}.pt", home / "checkpoints")
    run = Run.load(name)
    assert (run.version, run.record is None) == (version, version == 1)
    done = train(name=name, resume=True)
    assert done.ended != "stopped" and done.steps > run.steps + run.trainer["at"]["step"]
    if name == "language":
        assert done.train_loss < run.trainer["at"]["loss"]
        assert load(name).evaluate(corpus).loss < run.trainer["at"]["loss"]
    else:
        assert load_classifier(name).evaluate(corpus).accuracy > 0.95


def run_script(name, *arguments):
    """A script of the first release's docs/onnx.md, with neither rnnchat nor torch to hand."""
    banned = "import sys; sys.modules.update(torch=None, rnnchat=None)\n"
    script = banned + (STORED / f"{name}.py.txt").read_text("utf-8")
    command = [sys.executable, "-X", "utf8", "-c", script, *arguments]
    return subprocess.check_output(command).decode().replace("\r", "")


@pytest.mark.parametrize("tokenizer", ["char", "word", "bpe", "word:lowercase=true,marks=bare"])
def test_the_released_generation_script_runs_on_new_exports(trained, tokenizer):
    model, prompt = load(export(trained(tokenizer=tokenizer)).path), "A sailor saw the"
    *predictions, text = run_script("generate", model.path, prompt, "0").split("\n", 5)
    logits, _ = model.core.runtime.run(*before_next(model, prompt))
    best = np.exp(logits.max() - np.logaddexp.reduce(logits.ravel()))
    assert float(predictions[0].split()[0]) == pytest.approx(best, abs=1e-3)
    assert text.startswith(prompt + model.sample(prompt, Sampling(temperature=0, length=50)))


def before_next(model, prompt):
    bookmark = model.remember(prompt)
    return np.array([[bookmark.last]]), bookmark.state


def test_the_released_classifier_script_runs_on_new_exports(trained):
    export(trained("reviews"), Path("reviews.onnx"))
    label, chance = run_script("classify").split()
    expected = load_classifier(trained("reviews")).probabilities(["The soup was superb!"]).max()
    assert label == "positive" and float(chance) == pytest.approx(expected, abs=1e-4)
