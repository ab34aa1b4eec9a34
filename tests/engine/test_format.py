"""A record or checkpoint from a later rnnchat is run rightly or refused."""

import json
import threading
from dataclasses import replace

import onnx
import pytest
import torch
from material import ROOT, story, write
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from rnnchat.engine import Placement, ReadOptions, TrainSettings, UserError, export, load, train
from rnnchat.engine.loading.opening import loading, read_record
from rnnchat.engine.models import migrations, store
from rnnchat.engine.system.jobs import finish
from rnnchat.engine.training.checkpoint import Run

STORED = ROOT / "tests" / "stored" / "version-1"
NEEDS = [
    ("word", "format_version", 3),
    ("word", "task", "translate"),
    ("word", "dialogue", "screenplay"),
    ("word", "architecture.cell", "mgu"),
    ("word", "architecture.nonlinearity", "gelu"),
    ("word", "architecture.residual", True),
    ("word", "special.separator", 3),
    ("word", "tokenizer.name", "unigram"),
    ("word", "tokenizer.normalizer", "nfkc"),
    ("word", "tokenizer.options.stem", True),
    ("word", "tokenizer.state.pattern", "."),
    ("bpe", "tokenizer.state.byte_fallback", True),
    ("classifier", "classification.pooling", "attention"),
    ("classifier", "classification.hashed_by", "crc"),
    ("classifier", "tokenizer.options.stem", True),
]


def changed(name, ending, field, value):
    """A copy of a stored file, with one field of its record set."""

    def change(text):
        *parents, last = field.split(".")
        part = record = json.loads(text)
        for parent in parents:
            part = part[parent]
        part[last] = value
        return json.dumps(record)

    source, copy = STORED / f"{name}.{ending}", f"changed.{ending}"
    if ending == "onnx":
        model = onnx.load(source)
        (entry,) = (entry for entry in model.metadata_props if entry.key == "rnnchat")
        entry.value = change(entry.value)
        onnx.save(model, copy)
    else:
        with safe_open(source, "numpy") as file:
            save_file(load_file(source), copy, {"rnnchat": change(file.metadata()["rnnchat"])})
    return store.find(copy)


@pytest.mark.parametrize(("name", "field", "value"), NEEDS)
def test_what_is_not_understood_is_refused(name, field, value):
    for ending, runtime in [("safetensors", "onnx"), ("safetensors", "torch"), ("onnx", "onnx")]:
        with pytest.raises(UserError, match="Upgrade rnnchat"):
            finish(loading(changed(name, ending, field, value), Placement(runtime=runtime)))


@pytest.mark.parametrize("field", ["author", "training.watts"])
def test_what_only_informs_is_passed_on(field):
    path = changed("word", "safetensors", field, "kept")
    assert load(path).score("A sailor") == load(STORED / "word.safetensors").score("A sailor")
    assert '"kept"' in read_record(store.find(export(path).path)).model_dump_json()


def test_new_files_are_refused_by_the_first_release(trained):
    with safe_open(trained(), "numpy") as file:
        assert json.loads(file.metadata()["rnnchat"])["format_version"] > 1


def test_every_older_version_has_its_step():
    assert list(migrations.RECORD_STEPS) == list(range(1, migrations.FORMAT_VERSION))
    assert list(migrations.CHECKPOINT_STEPS) == list(range(1, migrations.CHECKPOINT_VERSION))


def saved_run(edit):
    Run(["a.txt"], TrainSettings(hidden=8), ReadOptions(), 0, record={"a": 1}).save("m")
    saved = torch.load(store.checkpoint_path("m"), weights_only=True)
    edit(saved)
    torch.save(saved, store.checkpoint_path("m"))
    return Run.load("m")


def test_what_a_checkpoint_lacks_takes_its_default():
    whole = saved_run(lambda _: None)
    assert (whole.version, whole.record) == (migrations.CHECKPOINT_VERSION, {"a": 1})
    older = saved_run(lambda saved: (saved["settings"].pop("half"), saved.pop("record")))
    assert older.settings.model_dump() == whole.settings.model_dump()
    assert replace(older, settings=None) == replace(whole, settings=None, record=None)


@pytest.mark.parametrize(
    "edit",
    [
        lambda saved: saved.update(version=99),
        lambda saved: saved.update(teacher="big"),
        lambda saved: saved["settings"].update(teacher="big"),
        lambda saved: saved.update(plan={"teacher": "big"}),
    ],
)
def test_a_later_checkpoint_is_refused(edit):
    with pytest.raises(UserError, match="Upgrade rnnchat"):
        saved_run(edit)


@pytest.mark.parametrize(
    "given",
    [
        {"from_": "base", "valid": "b.txt"},
        {"from_": "./home/models/base.safetensors"},
        {"preset": "own.toml"},
    ],
    ids=str,
)
def test_the_whole_command_may_be_repeated_with_resume(given):
    corpus, stop = write("a.txt", story(40)), threading.Event()
    write("b.txt", story(10, seed=1)), write("c.txt", story(10, seed=2))
    write("own.toml", 'from = "base"\nvalid = "b.txt"')
    store.model_path("base").parent.mkdir(parents=True)
    store.model_path("base").write_bytes((STORED / "char.safetensors").read_bytes())
    settings = TrainSettings(epochs=2, optimizer="adam", **given)
    stop.set()
    assert train(corpus, settings, name="m", stop=stop).resume == "m"
    for other in ({"valid": "c.txt"}, {"from_": "shakespeare"}, {"from_": "none"}):
        with pytest.raises(UserError, match="This run has"):
            train(corpus, TrainSettings(**other), name="m", resume=True)
    assert train(corpus, settings, name="m", resume=True).resume is None


def test_from_none_and_embeddings_may_be_repeated():
    kept = TrainSettings(embeddings=str(write("vectors.txt", "a 1 2").absolute()))
    run = Run([], kept, ReadOptions(), 0)
    run.check_unchanged(TrainSettings(from_="none", embeddings="vectors.txt"))
    with pytest.raises(UserError, match="--embeddings"):
        run.check_unchanged(TrainSettings(embeddings="other.txt"))
